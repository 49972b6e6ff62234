// A stack that is just enough for the serial run is enough, although marks make
// each frame larger.

// DEFINE: %{run} = ulimit -s 4096 && env TPAL_STATS=1
// RUN: (%{run} tpal-run %s --serial) | FileCheck %s
// RUN: (%{run} TPAL_NUM_THREADS=2 tpal-run %s) 2>&1 | FileCheck %s --check-prefixes=CHECK,STATS
// RUN: (%{run} TPAL_NUM_THREADS=8 TPAL_HEARTBEAT=every:3 tpal-run %s) 2>&1 \
// RUN:   | FileCheck %s --check-prefixes=CHECK,STATS

// CHECK: 160000
// STATS: promotions={{[1-9]}}

// A chain in the first branch, and in the second a leaf. The maximum keeps LLVM
// from turning the recursion into a loop.
func.func private @depth(%n: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %is_leaf = arith.cmpi eq, %n, %zero : i64
  %result = scf.if %is_leaf -> i64 {
    scf.yield %zero : i64
  } else {
    %m = arith.subi %n, %one : i64
    %a, %b = tpal.par -> (i64, i64) {
      %x = func.call @depth(%m) : (i64) -> i64
      tpal.yield %x : i64
    }, {
      %y = arith.andi %m, %one : i64
      tpal.yield %y : i64
    }
    %deeper = arith.maxsi %a, %b : i64
    %both = arith.addi %deeper, %one : i64
    scf.yield %both : i64
  }
  return %result : i64
}

// Both halves are deep, so a pool thread's stack is tried too.
func.func @main() {
  %n = arith.constant 80000 : i64
  %a, %b = tpal.par -> (i64, i64) {
    %x = func.call @depth(%n) : (i64) -> i64
    tpal.yield %x : i64
  }, {
    %y = func.call @depth(%n) : (i64) -> i64
    tpal.yield %y : i64
  }
  %sum = arith.addi %a, %b : i64
  vector.print %sum : i64
  return
}
