// RUN: %run_everywhere %s

// A library routine holding a parallel loop (behind a cf.cond_br early exit),
// called from serial code, from a 2048-iteration parallel loop, and through a
// function value.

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

func.func @bump(%m: memref<?xi64>, %from: index, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %empty = arith.cmpi eq, %n, %c0 : index
  cf.cond_br %empty, ^done, ^work
^work:
  %to = arith.addi %from, %n : index
  scf.parallel (%i) = (%from) to (%to) step (%c1) {
    %old = memref.load %m[%i] : memref<?xi64>
    %oi = arith.index_cast %old : i64 to index
    %key = arith.addi %oi, %i : index
    %h = func.call @hash(%key) : (index) -> i64
    memref.store %h, %m[%i] : memref<?xi64>
  }
  cf.br ^done
^done:
  return
}

func.func @twice(%f: (memref<?xi64>, index, index) -> (), %m: memref<?xi64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c1048576 = arith.constant 1048576 : index
  scf.parallel (%half) = (%c0) to (%c2) step (%c1) {
    %from = arith.muli %half, %c1048576 : index
    func.call_indirect %f(%m, %from, %c1048576) : (memref<?xi64>, index, index) -> ()
  }
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c1024 = arith.constant 1024 : index
  %c2048 = arith.constant 2048 : index
  %c4096 = arith.constant 4096 : index
  %c2097152 = arith.constant 2097152 : index
  %m = func.call @zeros(%c2097152) : (index) -> memref<?xi64>
  func.call @bump(%m, %c0, %c2097152) : (memref<?xi64>, index, index) -> ()
  // Every fourth iteration owns the next 4096 cells; the others have nothing to do.
  scf.parallel (%row) = (%c0) to (%c2048) step (%c1) {
    %from = arith.muli %row, %c1024 : index
    %low = arith.andi %row, %c3 : index
    %owner = arith.cmpi eq, %low, %c0 : index
    %n = arith.select %owner, %c4096, %c0 : index
    func.call @bump(%m, %from, %n) : (memref<?xi64>, index, index) -> ()
  }
  %f = func.constant @bump : (memref<?xi64>, index, index) -> ()
  func.call @twice(%f, %m) : ((memref<?xi64>, index, index) -> (), memref<?xi64>) -> ()
  %sum_m = func.call @checksum(%m) : (memref<?xi64>) -> i64
  vector.print %sum_m : i64
  memref.dealloc %m : memref<?xi64>
  return
}

// CHECK:      1099935140403652962
