// RUN: %run_everywhere %s

// Triangular nests: the inner bound is the outer index and row 0 is empty.
// First a packed lower-triangle store, then an inner reduction per row over the
// upper triangle.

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
  %c1500 = arith.constant 1500 : index
  %c4500 = arith.constant 4500 : index
  %c1124250 = arith.constant 1124250 : index
  %k0 = arith.constant 0 : i64
  %packed = func.call @zeros(%c1124250) : (index) -> memref<?xi64>
  scf.parallel (%i) = (%c0) to (%c1500) step (%c1) {
    %im1 = arith.subi %i, %c1 : index
    %twice = arith.muli %i, %im1 : index
    %base = arith.shrui %twice, %c1 : index
    scf.parallel (%j) = (%c0) to (%i) step (%c1) {
      %at = arith.addi %base, %j : index
      %key = arith.muli %i, %j : index
      %h = func.call @hash(%key) : (index) -> i64
      %old = memref.load %packed[%at] : memref<?xi64>
      %new = arith.addi %old, %h : i64
      memref.store %new, %packed[%at] : memref<?xi64>
    }
  }
  %sum_packed = func.call @checksum(%packed) : (memref<?xi64>) -> i64
  vector.print %sum_packed : i64
  %rows = func.call @zeros(%c4500) : (index) -> memref<?xi64>
  scf.parallel (%i) = (%c0) to (%c4500) step (%c1) {
    %from = arith.addi %i, %c1 : index
    %s = scf.parallel (%j) = (%from) to (%c4500) step (%c1) init (%k0) -> i64 {
      %key = arith.muli %i, %j : index
      %h = func.call @hash(%key) : (index) -> i64
      scf.reduce(%h : i64) {
      ^bb0(%lhs: i64, %rhs: i64):
        %res = arith.addi %lhs, %rhs : i64
        scf.reduce.return %res : i64
      }
    }
    memref.store %s, %rows[%i] : memref<?xi64>
  }
  %sum_rows = func.call @checksum(%rows) : (memref<?xi64>) -> i64
  vector.print %sum_rows : i64
  memref.dealloc %packed : memref<?xi64>
  memref.dealloc %rows : memref<?xi64>
  return
}

// CHECK:      315857489384330613
// CHECK-NEXT: 7592827555652143
