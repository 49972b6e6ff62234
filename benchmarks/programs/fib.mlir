// The nth Fibonacci number, by the doubly recursive definition. A call does
// almost nothing but fork, so this measures what a fork costs. Input: n.

func.func private @fib(%n: i64) -> i64 {
  %one = arith.constant 1 : i64
  %two = arith.constant 2 : i64
  %is_base = arith.cmpi slt, %n, %two : i64
  %result = scf.if %is_base -> i64 {
    scf.yield %n : i64
  } else {
    %a, %b = tpal.par -> (i64, i64) {
      %previous = arith.subi %n, %one : i64
      %x = func.call @fib(%previous) : (i64) -> i64
      tpal.yield %x : i64
    }, {
      %before_that = arith.subi %n, %two : i64
      %y = func.call @fib(%before_that) : (i64) -> i64
      tpal.yield %y : i64
    }
    %sum = arith.addi %a, %b : i64
    scf.yield %sum : i64
  }
  return %result : i64
}

func.func @kernel(%n: i64, %result: memref<i64>)
    attributes {no_inline, passthrough = ["noinline"]} {
  %number = call @fib(%n) : (i64) -> i64
  memref.store %number, %result[] : memref<i64>
  return
}

func.func @main() {
  %n = call @read_number() : () -> i64
  %result = memref.alloc() : memref<i64>

  call @announce_ready() : () -> ()
  scf.while : () -> () {
    %wanted = func.call @await_run() : () -> i1
    scf.condition(%wanted)
  } do {
    %start = func.call @nanoseconds() : () -> i64
    func.call @kernel(%n, %result) : (i64, memref<i64>) -> ()
    %stop = func.call @nanoseconds() : () -> i64
    %answer = memref.load %result[] : memref<i64>
    func.call @report_run(%start, %stop, %answer) : (i64, i64, i64) -> ()
    scf.yield
  }
  return
}
