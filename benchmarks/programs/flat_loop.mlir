// One even loop that touches no memory, after a pause that is not timed. It shows
// what it costs to bring many cores into a region. Input: the loop's length, and
// the pause in microseconds.

func.func private @usleep(i32) -> i32

func.func @kernel(%n: index, %result: memref<i64>)
    attributes {no_inline, passthrough = ["noinline"]} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i64
  %sum = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%zero) -> i64 {
    %first = func.call @random_below(%i, %n) : (index, index) -> index
    %second = func.call @random_below(%first, %n) : (index, index) -> index
    %term = arith.index_cast %second : index to i64
    scf.reduce(%term : i64) {
    ^bb0(%left: i64, %right: i64):
      %both = arith.addi %left, %right : i64
      scf.reduce.return %both : i64
    }
  }
  memref.store %sum, %result[] : memref<i64>
  return
}

func.func @main() {
  %none = arith.constant 0 : i32
  %n = call @read_size() : () -> index
  %number = call @read_number() : () -> i64
  %pause = arith.trunci %number : i64 to i32
  %pauses = arith.cmpi ne, %pause, %none : i32
  %result = memref.alloc() : memref<i64>

  call @announce_ready() : () -> ()
  scf.while : () -> () {
    %wanted = func.call @await_run() : () -> i1
    scf.condition(%wanted)
  } do {
    scf.if %pauses {
      func.call @usleep(%pause) : (i32) -> i32
    }
    %start = func.call @nanoseconds() : () -> i64
    func.call @kernel(%n, %result) : (index, memref<i64>) -> ()
    %stop = func.call @nanoseconds() : () -> i64
    %answer = memref.load %result[] : memref<i64>
    func.call @report_run(%start, %stop, %answer) : (i64, i64, i64) -> ()
    scf.yield
  }
  return
}
