// Fork-join recursion all the way down: there is no cutoff to choose.
//
//   TPAL_STATS=1 build/bin/tpal-run examples/fib.mlir

func.func @fib(%n: i64) -> i64 {
  %one = arith.constant 1 : i64
  %two = arith.constant 2 : i64
  %is_leaf = arith.cmpi slt, %n, %two : i64
  %result = scf.if %is_leaf -> i64 {
    scf.yield %n : i64
  } else {
    %a, %b = tpal.par -> (i64, i64) {
      %m = arith.subi %n, %one : i64
      %x = func.call @fib(%m) : (i64) -> i64
      tpal.yield %x : i64
    }, {
      %m = arith.subi %n, %two : i64
      %y = func.call @fib(%m) : (i64) -> i64
      tpal.yield %y : i64
    }
    %sum = arith.addi %a, %b : i64
    scf.yield %sum : i64
  }
  return %result : i64
}

func.func @main() {
  %n = arith.constant 30 : i64
  %result = call @fib(%n) : (i64) -> i64
  vector.print %result : i64
  return
}

// CHECK: 832040
