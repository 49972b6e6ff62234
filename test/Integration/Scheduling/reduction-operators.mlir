// RUN: %run_everywhere %s

// Regions that are not associative as written, but accumulate with an operator
// that is: `lhs - rhs` and `lhs + f(rhs)`. The `nsw` sum never overflows in
// order, but would if its terms were regrouped.

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c900001 = arith.constant 900001 : index
  %k0 = arith.constant 0 : i64
  %k2 = arith.constant 2 : i64
  %k4 = arith.constant 4 : i64
  %k5 = arith.constant 5 : i64
  %k7 = arith.constant 7 : i64
  %big = arith.constant 0x7000000000000000 : i64
  %start = arith.subi %k0, %big : i64
  %r:3 = scf.parallel (%i) = (%c0) to (%c900001) step (%c1) init (%k5, %k7, %start) -> (i64, i64, i64) {
    %x = arith.index_cast %i : index to i64
    %phase = arith.remui %x, %k4 : i64
    %rises = arith.cmpi ult, %phase, %k2 : i64
    %swing = arith.select %rises, %big, %start : i64
    scf.reduce(%x, %x, %swing : i64, i64, i64) {
    ^bb0(%a: i64, %b: i64):
      %s = arith.subi %a, %b : i64
      scf.reduce.return %s : i64
    }, {
    ^bb0(%a: i64, %b: i64):
      %square = arith.muli %b, %b : i64
      %s = arith.addi %a, %square : i64
      scf.reduce.return %s : i64
    }, {
    ^bb0(%a: i64, %b: i64):
      %s = arith.addi %a, %b overflow<nsw> : i64
      scf.reduce.return %s : i64
    }
  }
  vector.print %r#0 : i64
  vector.print %r#1 : i64
  vector.print %r#2 : i64
  return
}

// CHECK:      -405000449995
// CHECK-NEXT: 243000405000150007
// CHECK-NEXT: 0
