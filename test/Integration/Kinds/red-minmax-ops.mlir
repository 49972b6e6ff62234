// RUN: %run_everywhere %s

// Min/max reductions spelled with the arith ops front ends emit (maxsi, minui,
// maximumf, minnumf). The maxima are over negative values only, so 0 is no
// identity.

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
  %c1 = arith.constant 1 : index
  %c12000000 = arith.constant 12000000 : index
  %km9223372036854775807 = arith.constant -9223372036854775807 : i64
  %km1 = arith.constant -1 : i64
  %k0 = arith.constant 0 : i64
  %k24 = arith.constant 24 : i64
  %ninf = arith.constant 0xFFF0000000000000 : f64
  %pinf = arith.constant 0x7FF0000000000000 : f64
  %r:4 = scf.parallel (%i) = (%c1) to (%c12000000) step (%c1) init (%km9223372036854775807, %km1, %ninf, %pinf) -> (i64, i64, f64, f64) {
    %h = func.call @hash(%i) : (index) -> i64
    %x = arith.index_cast %i : index to i64
    %hi = arith.shli %h, %k24 : i64
    %pos = arith.addi %hi, %x : i64
    %neg = arith.subi %k0, %pos : i64
    %fn = arith.sitofp %neg : i64 to f64
    %fp = arith.sitofp %pos : i64 to f64
    scf.reduce(%neg, %neg, %fn, %fp : i64, i64, f64, f64) {
    ^bb0(%lhs: i64, %rhs: i64):
      %res = arith.maxsi %lhs, %rhs : i64
      scf.reduce.return %res : i64
    }, {
    ^bb0(%lhs: i64, %rhs: i64):
      %res = arith.minui %lhs, %rhs : i64
      scf.reduce.return %res : i64
    }, {
    ^bb0(%lhs: f64, %rhs: f64):
      %res = arith.maximumf %lhs, %rhs : f64
      scf.reduce.return %res : f64
    }, {
    ^bb0(%lhs: f64, %rhs: f64):
      %res = arith.minnumf %lhs, %rhs : f64
      scf.reduce.return %res : f64
    }
  }
  vector.print %r#0 : i64
  vector.print %r#1 : i64
  %int_r_2 = arith.fptosi %r#2 : f64 to i64
  vector.print %int_r_2 : i64
  %int_r_3 = arith.fptosi %r#3 : f64 to i64
  vector.print %int_r_3 : i64
  return
}

// CHECK:      -458913
// CHECK-NEXT: -16777261063597
// CHECK-NEXT: -458913
// CHECK-NEXT: 458913
