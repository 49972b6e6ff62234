// RUN: %run_everywhere %s

// Fixed- and run-time-sized memref.alloca in a 2,000,000-iteration body,
// indexed by data so LLVM cannot remove them. scf.parallel is an allocation
// scope: each iteration's scratch is private and is released when it ends. Must
// run in an 8 MiB stack.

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
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c2000000 = arith.constant 2000000 : index
  %out = func.call @zeros(%c2000000) : (index) -> memref<?xi64>
  scf.parallel (%i) = (%c0) to (%c2000000) step (%c1) {
    %h = func.call @hash(%i) : (index) -> i64
    %hi = arith.index_cast %h : i64 to index
    %pick = arith.andi %hi, %c3 : index
    %len = arith.addi %pick, %c1 : index
    %fixed = memref.alloca() : memref<8xi64>
    %sized = memref.alloca(%len) : memref<?xi64>
    scf.for %t = %c0 to %c4 step %c1 {
      %x = arith.index_cast %t : index to i64
      %v = arith.shrui %h, %x : i64
      memref.store %v, %fixed[%t] : memref<8xi64>
      %slot = arith.minui %t, %pick : index
      memref.store %v, %sized[%slot] : memref<?xi64>
    }
    %a = memref.load %fixed[%pick] : memref<8xi64>
    %b = memref.load %sized[%c0] : memref<?xi64>
    %s = arith.addi %a, %b : i64
    memref.store %s, %out[%i] : memref<?xi64>
  }
  %sum_out = func.call @checksum(%out) : (memref<?xi64>) -> i64
  vector.print %sum_out : i64
  memref.dealloc %out : memref<?xi64>
  return
}

// CHECK:      1250959786669287592
