// Speckle-reducing anisotropic diffusion (Yu and Acton), in the two sweeps of
// Rodinia's srad. Input: the side of the image in pixels, and the number of
// steps.
//
// Each grid has a border one cell wide, so pixels count from 1.

!grid = memref<?x?xf32>

// Copies the outermost pixels to the border, so that nothing flows across it.
func.func private @extend(%image: !grid, %side: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %end = arith.addi %side, %c1 : index
  scf.parallel (%k) = (%c1) to (%end) step (%c1) {
    %top = memref.load %image[%c1, %k] : !grid
    %bottom = memref.load %image[%side, %k] : !grid
    %left = memref.load %image[%k, %c1] : !grid
    %right = memref.load %image[%k, %side] : !grid
    memref.store %top, %image[%c0, %k] : !grid
    memref.store %bottom, %image[%end, %k] : !grid
    memref.store %left, %image[%k, %c0] : !grid
    memref.store %right, %image[%k, %end] : !grid
  }
  return
}

// Variance over squared mean in the top left 128 x 128 pixels. Pixels stay
// between 1 and 3, so these sums of f32 values are exact in f64, in any order.
func.func private @speckle(%image: !grid, %side: index) -> f32 {
  %c1 = arith.constant 1 : index
  %widest = arith.constant 128 : index
  %zero = arith.constant 0.0 : f64
  %width = arith.minsi %side, %widest : index
  %end = arith.addi %width, %c1 : index
  %sum, %squares = scf.parallel (%i, %j) = (%c1, %c1) to (%end, %end)
      step (%c1, %c1) init (%zero, %zero) -> (f64, f64) {
    %pixel = memref.load %image[%i, %j] : !grid
    %square = arith.mulf %pixel, %pixel : f32
    %wide_pixel = arith.extf %pixel : f32 to f64
    %wide_square = arith.extf %square : f32 to f64
    scf.reduce(%wide_pixel, %wide_square : f64, f64) {
    ^bb0(%left: f64, %right: f64):
      %both = arith.addf %left, %right : f64
      scf.reduce.return %both : f64
    }, {
    ^bb0(%left: f64, %right: f64):
      %both = arith.addf %left, %right : f64
      scf.reduce.return %both : f64
    }
  }
  %area = arith.muli %width, %width : index
  %area_number = arith.index_cast %area : index to i32
  %count = arith.sitofp %area_number : i32 to f64
  %mean = arith.divf %sum, %count : f64
  %mean_square = arith.divf %squares, %count : f64
  %squared_mean = arith.mulf %mean, %mean : f64
  %variance = arith.subf %mean_square, %squared_mean : f64
  %ratio = arith.divf %variance, %squared_mean : f64
  %speckle = arith.truncf %ratio : f64 to f32
  return %speckle : f32
}

// How freely a pixel diffuses, from 0 at an edge to 1 where it varies no more
// than speckle does. %n, %s, %w and %e are its neighbours less itself.
func.func private @conductance(%pixel: f32, %n: f32, %s: f32, %w: f32, %e: f32,
                               %speckle: f32) -> f32 {
  %zero = arith.constant 0.0 : f32
  %sixteenth = arith.constant 0.0625 : f32
  %quarter = arith.constant 0.25 : f32
  %half = arith.constant 0.5 : f32
  %one = arith.constant 1.0 : f32

  // gradient = (n^2 + s^2 + w^2 + e^2) / pixel^2
  %n2 = arith.mulf %n, %n : f32
  %s2 = arith.mulf %s, %s : f32
  %w2 = arith.mulf %w, %w : f32
  %e2 = arith.mulf %e, %e : f32
  %ns2 = arith.addf %n2, %s2 : f32
  %nsw2 = arith.addf %ns2, %w2 : f32
  %nswe2 = arith.addf %nsw2, %e2 : f32
  %pixel2 = arith.mulf %pixel, %pixel : f32
  %gradient = arith.divf %nswe2, %pixel2 : f32

  // laplacian = (n + s + w + e) / pixel
  %ns = arith.addf %n, %s : f32
  %nsw = arith.addf %ns, %w : f32
  %nswe = arith.addf %nsw, %e : f32
  %laplacian = arith.divf %nswe, %pixel : f32

  // variation = (gradient / 2 - laplacian^2 / 16) / (1 + laplacian / 4)^2
  %half_gradient = arith.mulf %half, %gradient : f32
  %laplacian2 = arith.mulf %laplacian, %laplacian : f32
  %correction = arith.mulf %sixteenth, %laplacian2 : f32
  %spread = arith.subf %half_gradient, %correction : f32
  %rise = arith.mulf %quarter, %laplacian : f32
  %level = arith.addf %one, %rise : f32
  %level2 = arith.mulf %level, %level : f32
  %variation = arith.divf %spread, %level2 : f32

  // 1 / (1 + (variation - speckle) / (speckle (1 + speckle)))
  %excess = arith.subf %variation, %speckle : f32
  %above_one = arith.addf %one, %speckle : f32
  %scale = arith.mulf %speckle, %above_one : f32
  %edginess = arith.divf %excess, %scale : f32
  %resistance = arith.addf %one, %edginess : f32
  %unclamped = arith.divf %one, %resistance : f32

  // A flat image gives 0 / 0, which becomes 0 here.
  %is_positive = arith.cmpf ogt, %unclamped, %zero : f32
  %positive = arith.select %is_positive, %unclamped, %zero : f32
  %is_fraction = arith.cmpf olt, %positive, %one : f32
  %clamped = arith.select %is_fraction, %positive, %one : f32
  return %clamped : f32
}

// The border of %conductances must be finite: it is multiplied by zero.
func.func @kernel(%image: !grid, %north: !grid, %south: !grid, %west: !grid,
                  %east: !grid, %conductances: !grid, %side: index,
                  %steps: index)
    attributes {no_inline, passthrough = ["noinline"]} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // A time step of 1/2, over four neighbours.
  %rate = arith.constant 0.125 : f32
  %end = arith.addi %side, %c1 : index
  scf.for %step = %c0 to %steps step %c1 {
    func.call @extend(%image, %side) : (!grid, index) -> ()
    %speckle = func.call @speckle(%image, %side) : (!grid, index) -> f32

    scf.parallel (%i, %j) = (%c1, %c1) to (%end, %end) step (%c1, %c1) {
      %up = arith.subi %i, %c1 : index
      %down = arith.addi %i, %c1 : index
      %left = arith.subi %j, %c1 : index
      %right = arith.addi %j, %c1 : index
      %pixel = memref.load %image[%i, %j] : !grid
      %n_pixel = memref.load %image[%up, %j] : !grid
      %s_pixel = memref.load %image[%down, %j] : !grid
      %w_pixel = memref.load %image[%i, %left] : !grid
      %e_pixel = memref.load %image[%i, %right] : !grid
      %n = arith.subf %n_pixel, %pixel : f32
      %s = arith.subf %s_pixel, %pixel : f32
      %w = arith.subf %w_pixel, %pixel : f32
      %e = arith.subf %e_pixel, %pixel : f32
      %own = func.call @conductance(%pixel, %n, %s, %w, %e, %speckle)
          : (f32, f32, f32, f32, f32, f32) -> f32
      memref.store %n, %north[%i, %j] : !grid
      memref.store %s, %south[%i, %j] : !grid
      memref.store %w, %west[%i, %j] : !grid
      memref.store %e, %east[%i, %j] : !grid
      memref.store %own, %conductances[%i, %j] : !grid
    }

    // Between two pixels, the conductance is that of the lower or right one.
    scf.parallel (%i, %j) = (%c1, %c1) to (%end, %end) step (%c1, %c1) {
      %down = arith.addi %i, %c1 : index
      %right = arith.addi %j, %c1 : index
      %own = memref.load %conductances[%i, %j] : !grid
      %below = memref.load %conductances[%down, %j] : !grid
      %beside = memref.load %conductances[%i, %right] : !grid
      %n = memref.load %north[%i, %j] : !grid
      %s = memref.load %south[%i, %j] : !grid
      %w = memref.load %west[%i, %j] : !grid
      %e = memref.load %east[%i, %j] : !grid
      %n_flow = arith.mulf %own, %n : f32
      %s_flow = arith.mulf %below, %s : f32
      %w_flow = arith.mulf %own, %w : f32
      %e_flow = arith.mulf %beside, %e : f32
      %ns_flow = arith.addf %n_flow, %s_flow : f32
      %nsw_flow = arith.addf %ns_flow, %w_flow : f32
      %flow = arith.addf %nsw_flow, %e_flow : f32
      %change = arith.mulf %rate, %flow : f32
      %pixel = memref.load %image[%i, %j] : !grid
      %smoothed = arith.addf %pixel, %change : f32
      memref.store %smoothed, %image[%i, %j] : !grid
    }
  }
  return
}

// Every cell gets one of 256 levels from 1 up to 3.
func.func private @draw_noise(%grid: !grid) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %levels = arith.constant 256 : index
  %darkest = arith.constant 1.0 : f32
  %spacing = arith.constant 0.0078125 : f32
  %cells = memref.collapse_shape %grid [[0, 1]] : !grid into memref<?xf32>
  %n = memref.dim %cells, %c0 : memref<?xf32>
  scf.for %i = %c0 to %n step %c1 {
    %level = func.call @random_below(%i, %levels) : (index, index) -> index
    %number = arith.index_cast %level : index to i32
    %real = arith.sitofp %number : i32 to f32
    %brightness = arith.mulf %real, %spacing : f32
    %cell = arith.addf %darkest, %brightness : f32
    memref.store %cell, %cells[%i] : memref<?xf32>
  }
  return
}

// Of the pixels' bits, in row-major order.
func.func private @checksum_pixels(%image: !grid, %side: index) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i64
  %n = arith.muli %side, %side : index
  %checksum = scf.for %k = %c0 to %n step %c1 iter_args(%sum = %zero) -> i64 {
    %row = arith.divui %k, %side : index
    %column = arith.remui %k, %side : index
    %i = arith.addi %row, %c1 : index
    %j = arith.addi %column, %c1 : index
    %pixel = memref.load %image[%i, %j] : !grid
    %bits = arith.bitcast %pixel : f32 to i32
    %value = arith.extsi %bits : i32 to i64
    %next = func.call @add_to_checksum(%sum, %k, %value)
        : (i64, index, i64) -> i64
    scf.yield %next : i64
  }
  return %checksum : i64
}

func.func private @new_grid(%side: index) -> !grid {
  %c2 = arith.constant 2 : index
  %width = arith.addi %side, %c2 : index
  %grid = memref.alloc(%width, %width) {alignment = 64} : !grid
  call @draw_noise(%grid) : (!grid) -> ()
  return %grid : !grid
}

func.func @main() {
  %side = call @read_size() : () -> index
  %steps = call @read_size() : () -> index
  %image = call @new_grid(%side) : (index) -> !grid
  %north = call @new_grid(%side) : (index) -> !grid
  %south = call @new_grid(%side) : (index) -> !grid
  %west = call @new_grid(%side) : (index) -> !grid
  %east = call @new_grid(%side) : (index) -> !grid
  %conductances = call @new_grid(%side) : (index) -> !grid

  call @announce_ready() : () -> ()
  scf.while : () -> () {
    %wanted = func.call @await_run() : () -> i1
    scf.condition(%wanted)
  } do {
    func.call @draw_noise(%image) : (!grid) -> ()
    func.call @draw_noise(%conductances) : (!grid) -> ()
    %start = func.call @nanoseconds() : () -> i64
    func.call @kernel(%image, %north, %south, %west, %east, %conductances,
                      %side, %steps)
        : (!grid, !grid, !grid, !grid, !grid, !grid, index, index) -> ()
    %stop = func.call @nanoseconds() : () -> i64
    %checksum = func.call @checksum_pixels(%image, %side)
        : (!grid, index) -> i64
    func.call @report_run(%start, %stop, %checksum) : (i64, i64, i64) -> ()
    scf.yield
  }
  return
}
