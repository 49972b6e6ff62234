// RUN: %run_everywhere %s

// Atomics in a parallel body: histogram (addi), per-bin maximum (maxs), exact
// f64 sum (addf), a modular sum by generic_atomic_rmw, and compaction by ticket
// (summed without regard to order).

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
  %c63 = arith.constant 63 : index
  %c64 = arith.constant 64 : index
  %c4095 = arith.constant 4095 : index
  %c4096 = arith.constant 4096 : index
  %c65536 = arith.constant 65536 : index
  %c1500000 = arith.constant 1500000 : index
  %k0 = arith.constant 0 : i64
  %k1 = arith.constant 1 : i64
  %k20000 = arith.constant 20000 : i64
  %k999983 = arith.constant 999983 : i64
  %zf = arith.constant 0.0 : f64
  %hist = func.call @zeros(%c4096) : (index) -> memref<?xi64>
  %peak = func.call @zeros(%c4096) : (index) -> memref<?xi64>
  %mod = func.call @zeros(%c64) : (index) -> memref<?xi64>
  %ticket = func.call @zeros(%c1) : (index) -> memref<?xi64>
  %kept = func.call @zeros(%c65536) : (index) -> memref<?xi64>
  %fsum = memref.alloc() : memref<f64>
  memref.store %zf, %fsum[] : memref<f64>
  scf.parallel (%i) = (%c0) to (%c1500000) step (%c1) {
    %h = func.call @hash(%i) : (index) -> i64
    %hi = arith.index_cast %h : i64 to index
    %x = arith.index_cast %i : index to i64
    %bin = arith.andi %hi, %c4095 : index
    %o1 = memref.atomic_rmw addi %k1, %hist[%bin] : (i64, memref<?xi64>) -> i64
    %o2 = memref.atomic_rmw maxs %x, %peak[%bin] : (i64, memref<?xi64>) -> i64
    %rare = arith.cmpi ult, %h, %k20000 : i64
    scf.if %rare {
      %f = arith.sitofp %h : i64 to f64
      %o3 = memref.atomic_rmw addf %f, %fsum[] : (f64, memref<f64>) -> f64
      %few = arith.andi %hi, %c63 : index
      %o4 = memref.generic_atomic_rmw %mod[%few] : memref<?xi64> {
      ^bb0(%cur: i64):
        %s = arith.addi %cur, %x : i64
        %m = arith.remui %s, %k999983 : i64
        memref.atomic_yield %m : i64
      }
      %t = memref.atomic_rmw addi %k1, %ticket[%c0] : (i64, memref<?xi64>) -> i64
      %slot = arith.index_cast %t : i64 to index
      memref.store %x, %kept[%slot] : memref<?xi64>
    }
  }
  %sum_hist = func.call @checksum(%hist) : (memref<?xi64>) -> i64
  vector.print %sum_hist : i64
  %sum_peak = func.call @checksum(%peak) : (memref<?xi64>) -> i64
  vector.print %sum_peak : i64
  %sum_mod = func.call @checksum(%mod) : (memref<?xi64>) -> i64
  vector.print %sum_mod : i64
  %sum_ticket = func.call @checksum(%ticket) : (memref<?xi64>) -> i64
  vector.print %sum_ticket : i64
  %total = memref.load %fsum[] : memref<f64>
  %int_total = arith.fptosi %total : f64 to i64
  vector.print %int_total : i64
  %all = scf.for %i = %c0 to %c65536 step %c1 iter_args(%acc = %k0) -> i64 {
    %v = memref.load %kept[%i] : memref<?xi64>
    %s = arith.addi %acc, %v : i64
    scf.yield %s : i64
  }
  vector.print %all : i64
  return
}

// CHECK:      3071053330
// CHECK-NEXT: 12550733380467
// CHECK-NEXT: 1073337517
// CHECK-NEXT: 29806
// CHECK-NEXT: 297301326
// CHECK-NEXT: 22417297585
