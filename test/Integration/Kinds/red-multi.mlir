// RUN: %run_everywhere %s

// One scf.parallel with four results of three types: i64 sum, wrapping i64
// product, exact f64 sum, i32 xor. The trip count is odd.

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

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c12000017 = arith.constant 12000017 : index
  %k0 = arith.constant 0 : i64
  %k1 = arith.constant 1 : i64
  %w0 = arith.constant 0 : i32
  %zf = arith.constant 0.0 : f64
  %r:4 = scf.parallel (%i) = (%c0) to (%c12000017) step (%c1) init (%k0, %k1, %zf, %w0) -> (i64, i64, f64, i32) {
    %h = func.call @hash(%i) : (index) -> i64
    %odd = arith.ori %h, %k1 : i64
    %f = arith.sitofp %h : i64 to f64
    %low = arith.trunci %h : i64 to i32
    scf.reduce(%h, %odd, %f, %low : i64, i64, f64, i32) {
    ^bb0(%lhs: i64, %rhs: i64):
      %res = arith.addi %lhs, %rhs : i64
      scf.reduce.return %res : i64
    }, {
    ^bb0(%lhs: i64, %rhs: i64):
      %res = arith.muli %lhs, %rhs : i64
      scf.reduce.return %res : i64
    }, {
    ^bb0(%lhs: f64, %rhs: f64):
      %res = arith.addf %lhs, %rhs : f64
      scf.reduce.return %res : f64
    }, {
    ^bb0(%lhs: i32, %rhs: i32):
      %res = arith.xori %lhs, %rhs : i32
      scf.reduce.return %res : i32
    }
  }
  vector.print %r#0 : i64
  vector.print %r#1 : i64
  %int_r_2 = arith.fptosi %r#2 : f64 to i64
  vector.print %int_r_2 : i64
  vector.print %r#3 : i32
  return
}

// CHECK:      5999529221177
// CHECK-NEXT: -2039691796950261595
// CHECK-NEXT: 5999529221177
// CHECK-NEXT: 170421
