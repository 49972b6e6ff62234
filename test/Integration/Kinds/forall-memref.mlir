// RUN: %run_everywhere %s

// Tiled code as the tiling transforms leave it: a 2-D scf.forall over ragged
// tiles with a subview per tile and a normalized scf.forall inside, repeated
// four times.

#rows = affine_map<(i) -> (100, 1003 - i)>
#cols = affine_map<(j) -> (128, 1201 - j)>
!tile = memref<?x?xi64, strided<[1201, 1], offset: ?>>

// Pseudo-random value in [0, 1000003).
func.func private @hash(%i: index) -> i64 {
  %k29 = arith.constant 29 : i64
  %k32 = arith.constant 32 : i64
  %k1000003 = arith.constant 1000003 : i64
  %m1 = arith.constant 0x9E3779B97F4A7C15 : i64
  %m2 = arith.constant 0xBF58476D1CE4E5B9 : i64
  %x = arith.index_cast %i : index to i64
  %a = arith.muli %x, %m1 : i64
  %as = arith.shrui %a, %k29 : i64
  %b = arith.xori %a, %as : i64
  %c = arith.muli %b, %m2 : i64
  %cs = arith.shrui %c, %k32 : i64
  %d = arith.xori %c, %cs : i64
  %r = arith.remui %d, %k1000003 : i64
  return %r : i64
}

// Serial, position-weighted: sum of m[i] * (i + 1), wrapping.
func.func private @checksum(%m: memref<?xi64>) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k0 = arith.constant 0 : i64
  %k1 = arith.constant 1 : i64
  %n = memref.dim %m, %c0 : memref<?xi64>
  %s = scf.for %i = %c0 to %n step %c1 iter_args(%acc = %k0) -> i64 {
    %v = memref.load %m[%i] : memref<?xi64>
    %x = arith.index_cast %i : index to i64
    %w = arith.addi %x, %k1 : i64
    %t = arith.muli %v, %w : i64
    %u = arith.addi %acc, %t : i64
    scf.yield %u : i64
  }
  return %s : i64
}

func.func private @zeros(%n: index) -> memref<?xi64> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k0 = arith.constant 0 : i64
  %m = memref.alloc(%n) : memref<?xi64>
  scf.for %i = %c0 to %n step %c1 {
    memref.store %k0, %m[%i] : memref<?xi64>
  }
  return %m : memref<?xi64>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c1204603 = arith.constant 1204603 : index
  %flat = func.call @zeros(%c1204603) : (index) -> memref<?xi64>
  %m = memref.reinterpret_cast %flat to offset: [0], sizes: [1003, 1201], strides: [1201, 1] : memref<?xi64> to memref<1003x1201xi64>
  scf.for %pass = %c0 to %c4 step %c1 {
    scf.forall (%i, %j) = (0, 0) to (1003, 1201) step (100, 128) {
      %ni = affine.min #rows(%i)
      %nj = affine.min #cols(%j)
      %tile = memref.subview %m[%i, %j] [%ni, %nj] [1, 1] : memref<1003x1201xi64> to !tile
      scf.forall (%p, %q) in (%ni, %nj) {
        %r = arith.addi %i, %p : index
        %c = arith.addi %j, %q : index
        %rc = arith.muli %r, %c : index
        %key = arith.addi %rc, %pass : index
        %h = func.call @hash(%key) : (index) -> i64
        %old = memref.load %tile[%p, %q] : !tile
        %new = arith.addi %old, %h : i64
        memref.store %new, %tile[%p, %q] : !tile
      }
    }
  }
  %sum_flat = func.call @checksum(%flat) : (memref<?xi64>) -> i64
  vector.print %sum_flat : i64
  memref.dealloc %flat : memref<?xi64>
  return
}

// CHECK:      1451697608229519167
