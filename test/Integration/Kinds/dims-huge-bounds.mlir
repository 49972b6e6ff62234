// RUN: %run_everywhere %s

// Bounds where splitting arithmetic can overflow although the serial loop does
// not: lb + ub beyond 2^63, then ub - lb beyond 2^63 with a step of 2^41.
// Prints a count and sum per row.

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

memref.global "private" @bounds : memref<2x3xindex> = dense<[
  [9223372036848775800, 9223372036854775800, 1],
  [-6917529027641081856, 6917529027641081856, 2199023255552]]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %k0 = arith.constant 0 : i64
  %k1 = arith.constant 1 : i64
  %k10000 = arith.constant 10000 : i64
  %t = memref.get_global @bounds : memref<2x3xindex>
  %acc = memref.alloc() : memref<2xi64>
  scf.for %row = %c0 to %c2 step %c1 {
    %lb = memref.load %t[%row, %c0] : memref<2x3xindex>
    %ub = memref.load %t[%row, %c1] : memref<2x3xindex>
    %st = memref.load %t[%row, %c2] : memref<2x3xindex>
    memref.store %k0, %acc[%c0] : memref<2xi64>
    memref.store %k0, %acc[%c1] : memref<2xi64>
    scf.parallel (%i) = (%lb) to (%ub) step (%st) {
      %h = func.call @hash(%i) : (index) -> i64
      %hit = arith.cmpi ult, %h, %k10000 : i64
      scf.if %hit {
        %a = memref.atomic_rmw addi %k1, %acc[%c0] : (i64, memref<2xi64>) -> i64
        %b = memref.atomic_rmw addi %h, %acc[%c1] : (i64, memref<2xi64>) -> i64
      }
    }
    %n = memref.load %acc[%c0] : memref<2xi64>
    %s = memref.load %acc[%c1] : memref<2xi64>
    vector.print %n : i64
    vector.print %s : i64
  }
  memref.dealloc %acc : memref<2xi64>
  return
}

// CHECK:      59432
// CHECK-NEXT: 298432639
// CHECK-NEXT: 62860
// CHECK-NEXT: 313871915
