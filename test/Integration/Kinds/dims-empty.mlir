// RUN: %run_everywhere %s

// Run-time 2-D bounds: large, single point, lb == ub, ub < lb in one dimension
// and in both (two negative extents must not multiply to a positive count). Per
// row it prints how many points a store loop flagged, then a reduction that
// starts at 7.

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

memref.global "private" @bounds : memref<7x4xindex> = dense<[
  [0, 2500, 0, 2400], [5, 6, -3, -2], [9, 9, 0, 100], [0, 100, 4, 4],
  [10, 3, 0, 100], [0, 100, 10, 3], [10, 3, 20, 12]]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c7 = arith.constant 7 : index
  %c4096 = arith.constant 4096 : index
  %k0 = arith.constant 0 : i64
  %k1 = arith.constant 1 : i64
  %k7 = arith.constant 7 : i64
  %k1000 = arith.constant 1000 : i64
  %k1000003 = arith.constant 1000003 : i64
  %t = memref.get_global @bounds : memref<7x4xindex>
  %seen = memref.alloc() : memref<1xi64>
  scf.for %row = %c0 to %c7 step %c1 {
    %lb0 = memref.load %t[%row, %c0] : memref<7x4xindex>
    %ub0 = memref.load %t[%row, %c1] : memref<7x4xindex>
    %lb1 = memref.load %t[%row, %c2] : memref<7x4xindex>
    %ub1 = memref.load %t[%row, %c3] : memref<7x4xindex>
    %small = arith.cmpi ne, %row, %c0 : index
    %limit = arith.select %small, %k1000003, %k1000 : i64
    memref.store %k0, %seen[%c0] : memref<1xi64>
    scf.parallel (%i, %j) = (%lb0, %lb1) to (%ub0, %ub1) step (%c1, %c1) {
      %a = arith.muli %i, %c4096 : index
      %key = arith.addi %a, %j : index
      %h = func.call @hash(%key) : (index) -> i64
      %hit = arith.cmpi ult, %h, %limit : i64
      scf.if %hit {
        %old = memref.atomic_rmw addi %k1, %seen[%c0] : (i64, memref<1xi64>) -> i64
      }
    }
    %n = memref.load %seen[%c0] : memref<1xi64>
    vector.print %n : i64
    %s = scf.parallel (%i, %j) = (%lb0, %lb1) to (%ub0, %ub1) step (%c1, %c1) init (%k7) -> i64 {
      %a = arith.muli %i, %c4096 : index
      %key = arith.addi %a, %j : index
      %h = func.call @hash(%key) : (index) -> i64
      scf.reduce(%h : i64) {
      ^bb0(%lhs: i64, %rhs: i64):
        %res = arith.addi %lhs, %rhs : i64
        scf.reduce.return %res : i64
      }
    }
    vector.print %s : i64
  }
  memref.dealloc %seen : memref<1xi64>
  return
}

// CHECK:      5932
// CHECK-NEXT: 2999172935133
// CHECK-NEXT: 1
// CHECK-NEXT: 402980
// CHECK-NEXT: 0
// CHECK-NEXT: 7
// CHECK-NEXT: 0
// CHECK-NEXT: 7
// CHECK-NEXT: 0
// CHECK-NEXT: 7
// CHECK-NEXT: 0
// CHECK-NEXT: 7
// CHECK-NEXT: 0
// CHECK-NEXT: 7
