// RUN: %run_everywhere %s
// RUN: tpal-run %s 2>&1 >/dev/null | FileCheck %s --check-prefix=REMARK

// The inner combiner uses its iteration's index, so that loop stays serial. The
// outer one calls a function with a value from outside, and is split.

func.func private @addModulo(%a: i64, %b: i64, %modulus: i64) -> i64 {
  %sum = arith.addi %a, %b : i64
  %rest = arith.remui %sum, %modulus : i64
  return %rest : i64
}

func.func @kernel(%modulus: i64) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c3000 = arith.constant 3000 : index
  %k1 = arith.constant 1 : i64
  %k3 = arith.constant 3 : i64
  %r = scf.parallel (%i) = (%c0) to (%c3000) step (%c1) init (%k1) -> i64 {
    // REMARK: :[[@LINE+1]]:{{.*}} remark: loop stays serial: its combiner uses
    %row = scf.parallel (%j) = (%c0) to (%i) step (%c3) init (%k1) -> i64 {
      %x = arith.index_cast %j : index to i64
      scf.reduce(%k1 : i64) {
      ^bb0(%a: i64, %b: i64):
        %mixed = arith.xori %a, %x : i64
        %scaled = arith.muli %mixed, %k3 : i64
        %s = arith.addi %scaled, %b : i64
        scf.reduce.return %s : i64
      }
    }
    %term = arith.remui %row, %modulus : i64
    scf.reduce(%term : i64) {
    ^bb0(%a: i64, %b: i64):
      %s = func.call @addModulo(%a, %b, %modulus) : (i64, i64, i64) -> i64
      scf.reduce.return %s : i64
    }
  }
  vector.print %r : i64
  return
}

func.func @main() {
  %k1000003 = arith.constant 1000003 : i64
  func.call @kernel(%k1000003) : (i64) -> ()
  return
}

// CHECK:      361850
