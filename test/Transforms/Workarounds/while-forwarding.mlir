// RUN: tpal-run %s | FileCheck %s --match-full-lines
// RUN: cat %s | %run_stock | FileCheck %s --match-full-lines
// RUN: mlir-opt %s --canonicalize | %run_stock \
// RUN:   | FileCheck %s --match-full-lines --check-prefix=FAULT

// The condition passes the result of the scf.if twice, so each step adds 4 to 4
// times the state: 1, 8, 36.
// CHECK: 36
// FAULT: 1004

func.func @climb(%start: i64) -> i64 {
  %two = arith.constant 2 : i64
  %limit = arith.constant 30 : i64
  %never = arith.constant 1000 : i64
  %last:3 = scf.while (%state = %start) : (i64) -> (i64, i64, i64) {
    %more = arith.cmpi slt, %state, %limit : i64
    %half = scf.if %more -> i64 {
      %doubled = arith.muli %state, %two : i64
      %raised = arith.addi %doubled, %two : i64
      scf.yield %raised : i64
    } else {
      scf.yield %never : i64
    }
    scf.condition(%more) %state, %half, %half : i64, i64, i64
  } do {
  ^bb0(%state: i64, %first: i64, %second: i64):
    %sum = arith.addi %first, %second : i64
    scf.yield %sum : i64
  }
  return %last#0 : i64
}

func.func @main() {
  %one = arith.constant 1 : i64
  %top = call @climb(%one) : (i64) -> i64
  vector.print %top : i64
  return
}
