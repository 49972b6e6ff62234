// The convex hull of points in the plane, by quickhull. The search for the
// farthest point, the filter, the two sides and the joining of their chains are
// each parallel. Input: the number of points, at least 2, and their
// distribution: 0 in a circle, 1 Kuzmin's, 2 on a circle.
//
// Coordinates are whole numbers of at most 2^25, so every area is exact.

!point = complex<f64>
!points = memref<?x!point>
// The height of a point over an edge, and its position.
!candidate = !llvm.struct<(f64, i64)>

// Replaces the first points by the hull's vertices, clockwise, and stores their
// number in %vertices.
func.func @kernel(%points: !points, %scratch: !points, %vertices: memref<index>)
    attributes {no_inline, passthrough = ["noinline"]} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %points, %c0 : !points
  %first = memref.load %points[%c0] : !points
  %west, %east = scf.parallel (%i) = (%c1) to (%n) step (%c1)
      init (%first, %first) -> (!point, !point) {
    %point = memref.load %points[%i] : !points
    scf.reduce(%point, %point : !point, !point) {
    ^bb0(%earlier: !point, %later: !point):
      %earlier_x = complex.re %earlier : !point
      %later_x = complex.re %later : !point
      %is_west = arith.cmpf olt, %later_x, %earlier_x : f64
      %extreme = arith.select %is_west, %later, %earlier : !point
      scf.reduce.return %extreme : !point
    }, {
    ^bb0(%earlier: !point, %later: !point):
      %earlier_x = complex.re %earlier : !point
      %later_x = complex.re %later : !point
      %is_east = arith.cmpf ogt, %later_x, %earlier_x : f64
      %extreme = arith.select %is_east, %later, %earlier : !point
      scf.reduce.return %extreme : !point
    }
  }
  %last = call @chain_through(%points, %scratch, %c0, %n, %west, %east, %west)
      : (!points, !points, index, index, !point, !point, !point) -> index
  memref.store %west, %points[%last] : !points
  %count = arith.addi %last, %c1 : index
  memref.store %count, %vertices[] : memref<index>
  return
}

// The points from %begin to %end are all outside the edge from %a to %b.
// Replaces the first of them by the vertices between %a and %b, and returns
// their number. The same range of %scratch is overwritten.
func.func private @chain(%points: !points, %scratch: !points, %begin: index,
                         %end: index, %a: !point, %b: !point) -> index {
  %c1 = arith.constant 1 : index
  %length = arith.subi %end, %begin : index
  %has_several = arith.cmpi sgt, %length, %c1 : index
  %count = scf.if %has_several -> index {
    %apex = func.call @farthest(%points, %begin, %end, %a, %b)
        : (!points, index, index, !point, !point) -> !point
    %found = func.call @chain_through(%points, %scratch, %begin, %end, %a,
                                      %apex, %b)
        : (!points, !points, index, index, !point, !point, !point) -> index
    scf.yield %found : index
  } else {
    scf.yield %length : index
  }
  return %count : index
}

// As @chain, when %apex is known to be one of the vertices.
func.func private @chain_through(%points: !points, %scratch: !points,
                                 %begin: index, %end: index, %a: !point,
                                 %apex: !point, %b: !point) -> index {
  %c1 = arith.constant 1 : index
  %first_end, %second = call @filter(%points, %scratch, %begin, %end, %a, %apex,
                                     %b)
      : (!points, !points, index, index, !point, !point, !point)
      -> (index, index)
  %before, %after = tpal.par -> (index, index) {
    %count = func.call @chain(%scratch, %points, %begin, %first_end, %a, %apex)
        : (!points, !points, index, index, !point, !point) -> index
    tpal.yield %count : index
  }, {
    %count = func.call @chain(%scratch, %points, %second, %end, %apex, %b)
        : (!points, !points, index, index, !point, !point) -> index
    tpal.yield %count : index
  }
  %place = arith.addi %begin, %before : index
  %next_place = arith.addi %place, %c1 : index
  memref.store %apex, %points[%place] : !points
  tpal.par {
    func.call @copy(%scratch, %begin, %before, %points, %begin)
        : (!points, index, index, !points, index) -> ()
    tpal.yield
  }, {
    func.call @copy(%scratch, %second, %after, %points, %next_place)
        : (!points, index, index, !points, index) -> ()
    tpal.yield
  }
  %others = arith.addi %before, %after : index
  %total = arith.addi %others, %c1 : index
  return %total : index
}

func.func private @farthest(%points: !points, %begin: index, %end: index,
                            %a: !point, %b: !point) -> !point {
  %c1 = arith.constant 1 : index
  %none = llvm.mlir.zero : !candidate
  %best = scf.parallel (%i) = (%begin) to (%end) step (%c1)
      init (%none) -> !candidate {
    %point = memref.load %points[%i] : !points
    %height = func.call @height(%a, %b, %point)
        : (!point, !point, !point) -> f64
    %position = arith.index_cast %i : index to i64
    %with_height = llvm.insertvalue %height, %none[0] : !candidate
    %candidate = llvm.insertvalue %position, %with_height[1] : !candidate
    scf.reduce(%candidate : !candidate) {
    ^bb0(%earlier: !candidate, %later: !candidate):
      %earlier_height = llvm.extractvalue %earlier[0] : !candidate
      %later_height = llvm.extractvalue %later[0] : !candidate
      %is_higher = arith.cmpf ogt, %later_height, %earlier_height : f64
      %higher = arith.select %is_higher, %later, %earlier : !candidate
      scf.reduce.return %higher : !candidate
    }
  }
  %position = llvm.extractvalue %best[1] : !candidate
  %i = arith.index_cast %position : i64 to index
  %point = memref.load %points[%i] : !points
  return %point : !point
}

// Copies to %to the points outside the edge from %a to %apex, from %begin up, and
// those outside the edge from %apex to %b, from %end down. None is outside both.
// Returns where the first group ends, and where the second begins.
func.func private @filter(%from: !points, %to: !points, %begin: index,
                          %end: index, %a: !point, %apex: !point, %b: !point)
    -> (index, index) {
  %c1 = arith.constant 1 : index
  %down = arith.constant -1 : index
  %low = memref.alloca() : memref<index>
  %high = memref.alloca() : memref<index>
  memref.store %begin, %low[] : memref<index>
  memref.store %end, %high[] : memref<index>
  scf.parallel (%i) = (%begin) to (%end) step (%c1) {
    %point = memref.load %from[%i] : !points
    %is_first = func.call @is_outside(%a, %apex, %point)
        : (!point, !point, !point) -> i1
    %is_second = func.call @is_outside(%apex, %b, %point)
        : (!point, !point, !point) -> i1
    scf.if %is_first {
      tpal.append %point to %to at %low[] : !points at memref<index>
    }
    scf.if %is_second {
      %above, %place = tpal.scan %down, %high[] : memref<index> by arith.addi
      memref.store %point, %to[%place] : !points
    }
  }
  %first_end = memref.load %low[] : memref<index>
  %second = memref.load %high[] : memref<index>
  return %first_end, %second : index, index
}

func.func private @copy(%from: !points, %begin: index, %count: index,
                        %to: !points, %at: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%count) step (%c1) {
    %source = arith.addi %begin, %i : index
    %target = arith.addi %at, %i : index
    %point = memref.load %from[%source] : !points
    memref.store %point, %to[%target] : !points
  }
  return
}

// Twice the area of the triangle, which is positive if %point is to the left of
// the edge from %a to %b.
func.func private @height(%a: !point, %b: !point, %point: !point) -> f64 {
  %edge = complex.sub %b, %a : !point
  %ray = complex.sub %point, %a : !point
  %edge_x = complex.re %edge : !point
  %edge_y = complex.im %edge : !point
  %ray_x = complex.re %ray : !point
  %ray_y = complex.im %ray : !point
  %leftward = arith.mulf %edge_x, %ray_y : f64
  %rightward = arith.mulf %edge_y, %ray_x : f64
  %height = arith.subf %leftward, %rightward : f64
  return %height : f64
}

func.func private @is_outside(%a: !point, %b: !point, %point: !point) -> i1 {
  %zero = arith.constant 0.0 : f64
  %height = call @height(%a, %b, %point) : (!point, !point, !point) -> f64
  %is_outside = arith.cmpf ogt, %height, %zero : f64
  return %is_outside : i1
}

// An odd multiple of 2^-26 between -1 and 1.
func.func private @random_coordinate(%key: index) -> f64 {
  %bound = arith.constant 0x4000000 : index
  %centre = arith.constant 33554431.5 : f64
  %radius = arith.constant 33554432.0 : f64
  %draw = call @random_below(%key, %bound) : (index, index) -> index
  %number = arith.index_cast %draw : index to i32
  %value = arith.sitofp %number : i32 to f64
  %centred = arith.subf %value, %centre : f64
  %coordinate = arith.divf %centred, %radius : f64
  return %coordinate : f64
}

// The radius within which lies %share of a distribution. Kuzmin's has a core of
// radius 32, and loses the farthest 2^-20 of its tail so that it fits.
func.func private @radius_holding(%share: f64, %distribution: index) -> f64 {
  %one = arith.constant 1.0 : f64
  %largest = arith.constant 33554432.0 : f64
  %radius = scf.index_switch %distribution -> f64
  case 0 {
    %fraction = math.sqrt %share : f64
    %within = arith.mulf %largest, %fraction : f64
    scf.yield %within : f64
  }
  case 1 {
    %core = arith.constant 32.0 : f64
    %kept = arith.constant 0.99999904632568359375 : f64
    %inside = arith.mulf %share, %kept : f64
    %outside = arith.subf %one, %inside : f64
    %square = arith.mulf %outside, %outside : f64
    %inverse = arith.divf %one, %square : f64
    %excess = arith.subf %inverse, %one : f64
    %cores = math.sqrt %excess : f64
    %within = arith.mulf %core, %cores : f64
    scf.yield %within : f64
  }
  default {
    scf.yield %largest : f64
  }
  return %radius : f64
}

// Draws points in a square, and keeps those in its circle. Such a point has a
// uniform direction, and the square of its length is a uniform share.
func.func private @scatter(%points: !points, %distribution: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1.0 : f64
  %n = memref.dim %points, %c0 : !points
  scf.for %i = %c0 to %n step %c1 iter_args(%first_key = %c0) -> index {
    %unused_key, %u, %v, %share = scf.while (%key = %first_key)
        : (index) -> (index, f64, f64, f64) {
      %v_key = arith.addi %key, %c1 : index
      %next_key = arith.addi %v_key, %c1 : index
      %u = func.call @random_coordinate(%key) : (index) -> f64
      %v = func.call @random_coordinate(%v_key) : (index) -> f64
      %uu = arith.mulf %u, %u : f64
      %vv = arith.mulf %v, %v : f64
      %square = arith.addf %uu, %vv : f64
      %missed = arith.cmpf oge, %square, %one : f64
      scf.condition(%missed) %next_key, %u, %v, %square : index, f64, f64, f64
    } do {
    ^bb0(%key: index, %u: f64, %v: f64, %square: f64):
      scf.yield %key : index
    }
    %radius = func.call @radius_holding(%share, %distribution)
        : (f64, index) -> f64
    %length = math.sqrt %share : f64
    %stretch = arith.divf %radius, %length : f64
    %exact_x = arith.mulf %u, %stretch : f64
    %exact_y = arith.mulf %v, %stretch : f64
    %x = math.trunc %exact_x : f64
    %y = math.trunc %exact_y : f64
    %point = complex.create %x, %y : !point
    memref.store %point, %points[%i] : !points
    scf.yield %unused_key : index
  }
  return
}

// Twice the area of a clockwise polygon. A missing, extra or misplaced vertex
// changes it, but one that lies on an edge, as a tie may leave, does not.
func.func private @twice_area(%polygon: !points, %count: index) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %zero = arith.constant 0 : i64
  %hub = memref.load %polygon[%c0] : !points
  %total = scf.for %i = %c2 to %count step %c1 iter_args(%sum = %zero) -> i64 {
    %before = arith.subi %i, %c1 : index
    %previous = memref.load %polygon[%before] : !points
    %vertex = memref.load %polygon[%i] : !points
    %height = func.call @height(%hub, %vertex, %previous)
        : (!point, !point, !point) -> f64
    %triangle = arith.fptosi %height : f64 to i64
    %next = arith.addi %sum, %triangle : i64
    scf.yield %next : i64
  }
  return %total : i64
}

// Restores the input, and wipes what the last run left in %scratch.
func.func private @reset(%input: !points, %points: !points, %scratch: !points) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %origin = complex.constant [0.0, 0.0] : !point
  %n = memref.dim %input, %c0 : !points
  scf.for %i = %c0 to %n step %c1 {
    %point = memref.load %input[%i] : !points
    memref.store %point, %points[%i] : !points
    memref.store %origin, %scratch[%i] : !points
  }
  return
}

func.func @main() {
  %n = call @read_size() : () -> index
  %distribution = call @read_size() : () -> index
  %input = memref.alloc(%n) {alignment = 64} : !points
  %points = memref.alloc(%n) {alignment = 64} : !points
  %scratch = memref.alloc(%n) {alignment = 64} : !points
  %vertices = memref.alloc() : memref<index>
  call @scatter(%input, %distribution) : (!points, index) -> ()
  // Touched now, as in C, so that they are not counted as a run's memory.
  call @scatter(%points, %distribution) : (!points, index) -> ()
  call @scatter(%scratch, %distribution) : (!points, index) -> ()

  call @announce_ready() : () -> ()
  scf.while : () -> () {
    %wanted = func.call @await_run() : () -> i1
    scf.condition(%wanted)
  } do {
    func.call @reset(%input, %points, %scratch)
        : (!points, !points, !points) -> ()
    %start = func.call @nanoseconds() : () -> i64
    func.call @kernel(%points, %scratch, %vertices)
        : (!points, !points, memref<index>) -> ()
    %stop = func.call @nanoseconds() : () -> i64
    %count = memref.load %vertices[] : memref<index>
    %checksum = func.call @twice_area(%points, %count) : (!points, index) -> i64
    func.call @report_run(%start, %stop, %checksum) : (i64, i64, i64) -> ()
    scf.yield
  }
  return
}
