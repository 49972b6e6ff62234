// With `interruptible`, a signal handler can stop any call, serial or not. None
// of these functions would ever return.

// RUN: tpal-opt %s --tpal-pipeline="interruptible=true" 2>/dev/null \
// RUN:   | mlir-translate --mlir-to-llvmir -o %t.ll
// RUN: clang -O2 -Wno-override-module %t.ll %S/Inputs/interrupt.c -o %t \
// RUN:   -I%source/runtime/include -L%build/lib -Wl,-rpath,%build/lib -ltpal_runtime
// RUN: env TPAL_NUM_THREADS=1 %t | FileCheck %s
// RUN: env TPAL_NUM_THREADS=3 TPAL_STATS=1 %t 2>&1 \
// RUN:   | FileCheck %s --check-prefixes=CHECK,PARALLEL

// CHECK-COUNT-5: time is up
// CHECK-NEXT:    55 and no error
// PARALLEL:      promotions={{[1-9]}}

func.func @counts(%n: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %hash = scf.for %i = %zero to %n step %one iter_args(%so_far = %one) -> i64 : i64 {
    %mixed = arith.xori %so_far, %i : i64
    %next = arith.muli %mixed, %n : i64
    scf.yield %next : i64
  }
  return %hash : i64
}

func.func @spins(%n: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %last = scf.while (%x = %n) : (i64) -> i64 {
    %goes_on = arith.cmpi ne, %x, %zero : i64
    scf.condition(%goes_on) %x : i64
  } do {
  ^bb0(%x: i64):
    %square = arith.muli %x, %x : i64
    scf.yield %square : i64
  }
  return %last : i64
}

func.func @fibonacci(%n: i64) -> i64 {
  %one = arith.constant 1 : i64
  %two = arith.constant 2 : i64
  %is_small = arith.cmpi slt, %n, %two : i64
  %result = scf.if %is_small -> i64 {
    scf.yield %n : i64
  } else {
    %n1 = arith.subi %n, %one : i64
    %n2 = arith.subi %n, %two : i64
    %a = func.call @fibonacci(%n1) : (i64) -> i64
    %b = func.call @fibonacci(%n2) : (i64) -> i64
    %sum = arith.addi %a, %b : i64
    scf.yield %sum : i64
  }
  return %result : i64
}

func.func @recurses(%n: i64) -> i64 {
  %depth = arith.constant 200 : i64
  %result = func.call @fibonacci(%depth) : (i64) -> i64
  return %result : i64
}

// Each branch soon has nothing left to split.
func.func @forks(%n: i64) -> i64 {
  %a, %b, %c = tpal.par -> (i64, i64, i64) {
    %x = func.call @counts(%n) : (i64) -> i64
    tpal.yield %x : i64
  }, {
    %x = func.call @spins(%n) : (i64) -> i64
    tpal.yield %x : i64
  }, {
    %x = func.call @recurses(%n) : (i64) -> i64
    tpal.yield %x : i64
  }
  %ab = arith.addi %a, %b : i64
  %sum = arith.addi %ab, %c : i64
  return %sum : i64
}

func.func @repeats(%n: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %total = scf.for %i = %zero to %n step %one iter_args(%so_far = %zero) -> i64 : i64 {
    %a, %b = tpal.par -> (i64, i64) {
      %x = func.call @counts(%one) : (i64) -> i64
      tpal.yield %x : i64
    }, {
      tpal.yield %i : i64
    }
    %product = arith.muli %a, %b : i64
    %next = arith.xori %so_far, %product : i64
    scf.yield %next : i64
  }
  return %total : i64
}
