// Escape times over the upper half of the Mandelbrot set (the lower half is its
// mirror image): real parts from -2 to 0.5, imaginary parts from 0 to 1.25.
// Input: the side of the image in pixels, and the iteration limit.

func.func @kernel(%image: memref<?x?xi32>, %limit: i32, %pixel_width: f64,
                  %pixel_height: f64)
    attributes {no_inline, passthrough = ["noinline"]} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %none = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %zero = arith.constant 0.0 : f64
  %four = arith.constant 4.0 : f64
  %left_edge = arith.constant -2.0 : f64
  %rows = memref.dim %image, %c0 : memref<?x?xi32>
  %columns = memref.dim %image, %c1 : memref<?x?xi32>
  scf.parallel (%i, %j) = (%c0, %c0) to (%rows, %columns) step (%c1, %c1) {
    %i_number = arith.index_cast %i : index to i32
    %j_number = arith.index_cast %j : index to i32
    %i_real = arith.sitofp %i_number : i32 to f64
    %j_real = arith.sitofp %j_number : i32 to f64
    %offset = arith.mulf %j_real, %pixel_width : f64
    %c_re = arith.addf %left_edge, %offset : f64
    %c_im = arith.mulf %i_real, %pixel_height : f64

    // z = z^2 + c, until |z| > 2 or the limit. The flags allow fused
    // multiply-add and regrouping, as those of the C++ peers do.
    %escape:3 = scf.while (%steps = %none, %re = %zero, %im = %zero)
        : (i32, f64, f64) -> (i32, f64, f64) {
      %re2 = arith.mulf %re, %re fastmath<contract,nsz,reassoc> : f64
      %im2 = arith.mulf %im, %im fastmath<contract,nsz,reassoc> : f64
      %norm = arith.addf %re2, %im2 fastmath<contract,nsz,reassoc> : f64
      %inside = arith.cmpf ole, %norm, %four : f64
      %below_limit = arith.cmpi slt, %steps, %limit : i32
      %go_on = arith.andi %inside, %below_limit : i1
      scf.condition(%go_on) %steps, %re, %im : i32, f64, f64
    } do {
    ^bb0(%steps: i32, %re: f64, %im: f64):
      %re2 = arith.mulf %re, %re fastmath<contract,nsz,reassoc> : f64
      %im2 = arith.mulf %im, %im fastmath<contract,nsz,reassoc> : f64
      %square_re = arith.subf %re2, %im2 fastmath<contract,nsz,reassoc> : f64
      %twice_re = arith.addf %re, %re fastmath<contract,nsz,reassoc> : f64
      %square_im = arith.mulf %twice_re, %im fastmath<contract,nsz,reassoc> : f64
      %next_re = arith.addf %square_re, %c_re fastmath<contract,nsz,reassoc> : f64
      %next_im = arith.addf %square_im, %c_im fastmath<contract,nsz,reassoc> : f64
      %next_steps = arith.addi %steps, %one : i32
      scf.yield %next_steps, %next_re, %next_im : i32, f64, f64
    }
    memref.store %escape#0, %image[%i, %j] : memref<?x?xi32>
  }
  return
}

func.func @main() {
  %unwritten = arith.constant -1 : i32
  %width = arith.constant 2.5 : f64
  %height = arith.constant 1.25 : f64
  %side = call @read_size() : () -> index
  %limit_size = call @read_size() : () -> index
  %limit = arith.index_cast %limit_size : index to i32
  %side_number = arith.index_cast %side : index to i32
  %side_real = arith.sitofp %side_number : i32 to f64
  %pixel_width = arith.divf %width, %side_real : f64
  %pixel_height = arith.divf %height, %side_real : f64
  %image = memref.alloc(%side, %side) {alignment = 64} : memref<?x?xi32>

  call @announce_ready() : () -> ()
  scf.while : () -> () {
    %wanted = func.call @await_run() : () -> i1
    scf.condition(%wanted)
  } do {
    func.call @fill_matrix(%image, %unwritten) : (memref<?x?xi32>, i32) -> ()
    %start = func.call @nanoseconds() : () -> i64
    func.call @kernel(%image, %limit, %pixel_width, %pixel_height)
        : (memref<?x?xi32>, i32, f64, f64) -> ()
    %stop = func.call @nanoseconds() : () -> i64
    %checksum = func.call @checksum_matrix(%image) : (memref<?x?xi32>) -> i64
    func.call @report_run(%start, %stop, %checksum) : (i64, i64, i64) -> ()
    scf.yield
  }
  return
}
