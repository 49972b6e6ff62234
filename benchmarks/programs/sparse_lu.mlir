// Factors a sparse matrix of dense blocks into L U, in place and without
// pivoting. Blocks fill in as it goes. The loops over blocks and the loops
// within them are all parallel. Input: the side in blocks, and the side of a
// block.

!blocks = memref<?x?x?x?xf64>
!block = memref<?x?xf64, strided<[?, 1], offset: ?>>
// Which blocks exist. The storage of the others holds anything.
!pattern = memref<?x?xi1>

func.func @kernel(%blocks: !blocks, %present: !pattern)
    attributes {no_inline, passthrough = ["noinline"]} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %true = arith.constant true
  %n = memref.dim %blocks, %c0 : !blocks
  scf.for %k = %c0 to %n step %c1 {
    %next = arith.addi %k, %c1 : index
    %diagonal = func.call @block(%blocks, %k, %k)
        : (!blocks, index, index) -> !block
    func.call @factor(%diagonal) : (!block) -> ()

    // The blocks to the right of the diagonal one, and those below it.
    scf.parallel (%other, %side) = (%next, %c0) to (%n, %c2) step (%c1, %c1) {
      %is_right = arith.cmpi eq, %side, %c0 : index
      %i = arith.select %is_right, %k, %other : index
      %j = arith.select %is_right, %other, %k : index
      %exists = memref.load %present[%i, %j] : !pattern
      scf.if %exists {
        %block = func.call @block(%blocks, %i, %j)
            : (!blocks, index, index) -> !block
        scf.if %is_right {
          func.call @solve_lower(%diagonal, %block) : (!block, !block) -> ()
        } else {
          func.call @solve_upper(%diagonal, %block) : (!block, !block) -> ()
        }
      }
    }

    scf.parallel (%i, %j) = (%next, %next) to (%n, %n) step (%c1, %c1) {
      %has_left = memref.load %present[%i, %k] : !pattern
      %has_above = memref.load %present[%k, %j] : !pattern
      %changes = arith.andi %has_left, %has_above : i1
      scf.if %changes {
        %left = func.call @block(%blocks, %i, %k)
            : (!blocks, index, index) -> !block
        %above = func.call @block(%blocks, %k, %j)
            : (!blocks, index, index) -> !block
        %block = func.call @block(%blocks, %i, %j)
            : (!blocks, index, index) -> !block
        %exists = memref.load %present[%i, %j] : !pattern
        %fills_in = arith.xori %exists, %true : i1
        scf.if %fills_in {
          func.call @clear(%block) : (!block) -> ()
          memref.store %true, %present[%i, %j] : !pattern
        }
        func.call @subtract_product(%left, %above, %block)
            : (!block, !block, !block) -> ()
      }
    }
  }
  return
}

// Leaves U on and above the diagonal, and L, whose diagonal is all ones, below.
func.func private @factor(%block: !block) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.dim %block, %c0 : !block
  scf.for %k = %c0 to %m step %c1 {
    %next = arith.addi %k, %c1 : index
    scf.parallel (%i) = (%next) to (%m) step (%c1) {
      func.call @eliminate(%block, %i, %block, %k)
          : (!block, index, !block, index) -> ()
    }
  }
  return
}

// %block = L^-1 %block
func.func private @solve_lower(%diagonal: !block, %block: !block) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.dim %block, %c0 : !block
  scf.for %k = %c0 to %m step %c1 {
    %next = arith.addi %k, %c1 : index
    scf.parallel (%i) = (%next) to (%m) step (%c1) {
      %multiple = memref.load %diagonal[%i, %k] : !block
      func.call @subtract_row(%block, %i, %multiple, %block, %k, %c0)
          : (!block, index, f64, !block, index, index) -> ()
    }
  }
  return
}

// %block = %block U^-1
func.func private @solve_upper(%diagonal: !block, %block: !block) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.dim %block, %c0 : !block
  scf.parallel (%i) = (%c0) to (%m) step (%c1) {
    scf.for %k = %c0 to %m step %c1 {
      func.call @eliminate(%block, %i, %diagonal, %k)
          : (!block, index, !block, index) -> ()
    }
  }
  return
}

// %block -= %left %above
func.func private @subtract_product(%left: !block, %above: !block,
                                    %block: !block) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.dim %block, %c0 : !block
  scf.parallel (%i) = (%c0) to (%m) step (%c1) {
    scf.for %k = %c0 to %m step %c1 {
      %multiple = memref.load %left[%i, %k] : !block
      func.call @subtract_row(%block, %i, %multiple, %above, %k, %c0)
          : (!block, index, f64, !block, index, index) -> ()
    }
  }
  return
}

// Cancels element (%i, %k) of %block with row %k of %diagonal, and leaves in
// its place the multiple that did so.
func.func private @eliminate(%block: !block, %i: index, %diagonal: !block,
                             %k: index) {
  %c1 = arith.constant 1 : index
  %next = arith.addi %k, %c1 : index
  %element = memref.load %block[%i, %k] : !block
  %pivot = memref.load %diagonal[%k, %k] : !block
  %multiple = arith.divf %element, %pivot : f64
  memref.store %multiple, %block[%i, %k] : !block
  call @subtract_row(%block, %i, %multiple, %diagonal, %k, %next)
      : (!block, index, f64, !block, index, index) -> ()
  return
}

// %target[%i, %first...] -= %multiple %source[%k, %first...]
func.func private @subtract_row(%target: !block, %i: index, %multiple: f64,
                                %source: !block, %k: index, %first: index) {
  %c1 = arith.constant 1 : index
  %m = memref.dim %target, %c1 : !block
  scf.parallel (%j) = (%first) to (%m) step (%c1) {
    %element = memref.load %source[%k, %j] : !block
    %old = memref.load %target[%i, %j] : !block
    %term = arith.mulf %multiple, %element : f64
    %new = arith.subf %old, %term : f64
    memref.store %new, %target[%i, %j] : !block
  }
  return
}

func.func private @clear(%block: !block) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f64
  %m = memref.dim %block, %c0 : !block
  scf.parallel (%i, %j) = (%c0, %c0) to (%m, %m) step (%c1, %c1) {
    memref.store %zero, %block[%i, %j] : !block
  }
  return
}

func.func private @block(%blocks: !blocks, %i: index, %j: index) -> !block {
  %c2 = arith.constant 2 : index
  %m = memref.dim %blocks, %c2 : !blocks
  %block = memref.subview %blocks[%i, %j, 0, 0] [1, 1, %m, %m] [1, 1, 1, 1]
      : !blocks to !block
  return %block : !block
}

// The pattern of the Barcelona OpenMP Tasks Suite: three diagonals, and the
// blocks whose coordinates are both even, the lesser being a multiple of 3.
func.func private @starts_present(%i: index, %j: index) -> i1 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c6 = arith.constant 6 : index
  %lesser = arith.minui %i, %j : index
  %greater = arith.maxui %i, %j : index
  %distance = arith.subi %greater, %lesser : index
  %in_band = arith.cmpi ule, %distance, %c1 : index
  %lesser_phase = arith.remui %lesser, %c6 : index
  %greater_phase = arith.remui %greater, %c2 : index
  %phases = arith.ori %lesser_phase, %greater_phase : index
  %on_grid = arith.cmpi eq, %phases, %c0 : index
  %exists = arith.ori %in_band, %on_grid : i1
  return %exists : i1
}

// Element (row, column) is a random digit that depends on 2 row + column. The
// diagonal also gets ten times the side, so it dominates and no pivot is small.
func.func private @build_matrix(%blocks: !blocks, %present: !pattern) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c10 = arith.constant 10 : index
  %n = memref.dim %blocks, %c0 : !blocks
  %m = memref.dim %blocks, %c2 : !blocks
  %side = arith.muli %n, %m : index
  %dominance = arith.muli %c10, %side : index
  scf.for %i = %c0 to %n step %c1 {
    scf.for %j = %c0 to %n step %c1 {
      %exists = func.call @starts_present(%i, %j) : (index, index) -> i1
      memref.store %exists, %present[%i, %j] : !pattern
      scf.if %exists {
        %top = arith.muli %i, %m : index
        %left = arith.muli %j, %m : index
        scf.for %r = %c0 to %m step %c1 {
          %row = arith.addi %top, %r : index
          %row_key = arith.addi %row, %row : index
          scf.for %c = %c0 to %m step %c1 {
            %column = arith.addi %left, %c : index
            %key = arith.addi %row_key, %column : index
            %digit = func.call @random_below(%key, %c10)
                : (index, index) -> index
            %on_diagonal = arith.cmpi eq, %row, %column : index
            %extra = arith.select %on_diagonal, %dominance, %c0 : index
            %sum = arith.addi %digit, %extra : index
            %number = arith.index_cast %sum : index to i64
            %value = arith.sitofp %number : i64 to f64
            memref.store %value, %blocks[%i, %j, %r, %c] : !blocks
          }
        }
      }
    }
  }
  return
}

// The sum of element (%row, column) times %x[column], from column %begin to
// %end.
func.func private @row_product(%blocks: !blocks, %present: !pattern,
                               %row: index, %begin: index, %end: index,
                               %x: memref<?xf64>) -> f64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %zero = arith.constant 0.0 : f64
  %n = memref.dim %blocks, %c0 : !blocks
  %m = memref.dim %blocks, %c2 : !blocks
  %i = arith.divui %row, %m : index
  %r = arith.remui %row, %m : index
  %total = scf.for %j = %c0 to %n step %c1 iter_args(%before = %zero) -> f64 {
    %exists = memref.load %present[%i, %j] : !pattern
    %left = arith.muli %j, %m : index
    %width = arith.select %exists, %m, %c0 : index
    %right = arith.addi %left, %width : index
    %from = arith.maxsi %begin, %left : index
    %to = arith.minsi %end, %right : index
    %after = scf.for %column = %from to %to step %c1 iter_args(%sum = %before)
        -> f64 {
      %c = arith.subi %column, %left : index
      %element = memref.load %blocks[%i, %j, %r, %c] : !blocks
      %factor = memref.load %x[%column] : memref<?xf64>
      %term = arith.mulf %element, %factor : f64
      %next = arith.addf %sum, %term : f64
      scf.yield %next : f64
    }
    scf.yield %after : f64
  }
  return %total : f64
}

// The checksum of L (U x), rounded to units of 2^-16, where x is the sawtooth.
// If the factors are right it is that of the first matrix times x.
func.func private @checksum_factors(%blocks: !blocks, %present: !pattern)
    -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %zero = arith.constant 0 : i64
  %units = arith.constant 65536.0 : f64
  %n = memref.dim %blocks, %c0 : !blocks
  %m = memref.dim %blocks, %c2 : !blocks
  %side = arith.muli %n, %m : index
  %x = call @sawtooth(%side) : (index) -> memref<?xf64>
  %checksum = scf.for %row = %c0 to %side step %c1 iter_args(%sum = %zero)
      -> i64 {
    // U x replaces x, since no later row of U needs this element.
    %upper = func.call @row_product(%blocks, %present, %row, %row, %side, %x)
        : (!blocks, !pattern, index, index, index, memref<?xf64>) -> f64
    memref.store %upper, %x[%row] : memref<?xf64>
    %lower = func.call @row_product(%blocks, %present, %row, %c0, %row, %x)
        : (!blocks, !pattern, index, index, index, memref<?xf64>) -> f64
    %element = arith.addf %lower, %upper : f64
    %scaled = arith.mulf %element, %units : f64
    %rounded = math.roundeven %scaled : f64
    %value = arith.fptosi %rounded : f64 to i64
    %next = func.call @add_to_checksum(%sum, %row, %value)
        : (i64, index, i64) -> i64
    scf.yield %next : i64
  }
  memref.dealloc %x : memref<?xf64>
  return %checksum : i64
}

func.func @main() {
  %n = call @read_size() : () -> index
  %m = call @read_size() : () -> index
  %blocks = memref.alloc(%n, %n, %m, %m) {alignment = 64} : !blocks
  %present = memref.alloc(%n, %n) : !pattern

  call @announce_ready() : () -> ()
  scf.while : () -> () {
    %wanted = func.call @await_run() : () -> i1
    scf.condition(%wanted)
  } do {
    func.call @build_matrix(%blocks, %present) : (!blocks, !pattern) -> ()
    %start = func.call @nanoseconds() : () -> i64
    func.call @kernel(%blocks, %present) : (!blocks, !pattern) -> ()
    %stop = func.call @nanoseconds() : () -> i64
    %checksum = func.call @checksum_factors(%blocks, %present)
        : (!blocks, !pattern) -> i64
    func.call @report_run(%start, %stop, %checksum) : (i64, i64, i64) -> ()
    scf.yield
  }
  return
}
