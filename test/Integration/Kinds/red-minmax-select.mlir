// RUN: %run_everywhere %s

// Min/max spelled as compare + select. The last two lines are 1 when a max over
// nothing but -inf (a fully masked row) is -inf and a min over +inf is +inf.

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

memref.global "private" @masks : memref<2xf32> = dense<[0xFF800000, 0x7F800000]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c12000000 = arith.constant 12000000 : index
  %km9223372036854775807 = arith.constant -9223372036854775807 : i64
  %km1 = arith.constant -1 : i64
  %k0 = arith.constant 0 : i64
  %k24 = arith.constant 24 : i64
  %g = memref.get_global @masks : memref<2xf32>
  %ninf = memref.load %g[%c0] : memref<2xf32>
  %pinf = memref.load %g[%c1] : memref<2xf32>
  %r:4 = scf.parallel (%i) = (%c1) to (%c12000000) step (%c1) init (%km9223372036854775807, %km1, %ninf, %pinf) -> (i64, i64, f32, f32) {
    %h = func.call @hash(%i) : (index) -> i64
    %x = arith.index_cast %i : index to i64
    %hi = arith.shli %h, %k24 : i64
    %pos = arith.addi %hi, %x : i64
    %neg = arith.subi %k0, %pos : i64
    %f = arith.sitofp %h : i64 to f32
    %low = arith.addf %f, %ninf : f32
    %high = arith.addf %f, %pinf : f32
    scf.reduce(%neg, %neg, %low, %high : i64, i64, f32, f32) {
    ^bb0(%lhs: i64, %rhs: i64):
      %keep = arith.cmpi sgt, %lhs, %rhs : i64
      %res = arith.select %keep, %lhs, %rhs : i64
      scf.reduce.return %res : i64
    }, {
    ^bb0(%lhs: i64, %rhs: i64):
      %keep = arith.cmpi ult, %lhs, %rhs : i64
      %res = arith.select %keep, %lhs, %rhs : i64
      scf.reduce.return %res : i64
    }, {
    ^bb0(%lhs: f32, %rhs: f32):
      %keep = arith.cmpf ogt, %lhs, %rhs : f32
      %res = arith.select %keep, %lhs, %rhs : f32
      scf.reduce.return %res : f32
    }, {
    ^bb0(%lhs: f32, %rhs: f32):
      %keep = arith.cmpf olt, %lhs, %rhs : f32
      %res = arith.select %keep, %lhs, %rhs : f32
      scf.reduce.return %res : f32
    }
  }
  vector.print %r#0 : i64
  vector.print %r#1 : i64
  %is_ninf = arith.cmpf oeq, %r#2, %ninf : f32
  %is_pinf = arith.cmpf oeq, %r#3, %pinf : f32
  vector.print %is_ninf : i1
  vector.print %is_pinf : i1
  return
}

// CHECK:      -458913
// CHECK-NEXT: -16777261063597
// CHECK-NEXT: 1
// CHECK-NEXT: 1
