// The Delannoy number D(m, n): how many paths cross an m by n grid in steps
// east, north-east and north. Like fib, but with three branches.
// Input: m and n.

func.func private @delannoy(%m: i64, %n: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %no_width = arith.cmpi eq, %m, %zero : i64
  %no_height = arith.cmpi eq, %n, %zero : i64
  %is_line = arith.ori %no_width, %no_height : i1
  %paths = scf.if %is_line -> i64 {
    scf.yield %one : i64
  } else {
    %narrower = arith.subi %m, %one : i64
    %lower = arith.subi %n, %one : i64
    %east, %north_east, %north = tpal.par -> (i64, i64, i64) {
      %x = func.call @delannoy(%narrower, %n) : (i64, i64) -> i64
      tpal.yield %x : i64
    }, {
      %y = func.call @delannoy(%narrower, %lower) : (i64, i64) -> i64
      tpal.yield %y : i64
    }, {
      %z = func.call @delannoy(%m, %lower) : (i64, i64) -> i64
      tpal.yield %z : i64
    }
    %eastward = arith.addi %east, %north_east : i64
    %all = arith.addi %eastward, %north : i64
    scf.yield %all : i64
  }
  return %paths : i64
}

func.func @kernel(%m: i64, %n: i64, %result: memref<i64>)
    attributes {no_inline, passthrough = ["noinline"]} {
  %paths = call @delannoy(%m, %n) : (i64, i64) -> i64
  memref.store %paths, %result[] : memref<i64>
  return
}

func.func @main() {
  %m = call @read_number() : () -> i64
  %n = call @read_number() : () -> i64
  %result = memref.alloc() : memref<i64>

  call @announce_ready() : () -> ()
  scf.while : () -> () {
    %wanted = func.call @await_run() : () -> i1
    scf.condition(%wanted)
  } do {
    %start = func.call @nanoseconds() : () -> i64
    func.call @kernel(%m, %n, %result) : (i64, i64, memref<i64>) -> ()
    %stop = func.call @nanoseconds() : () -> i64
    %answer = memref.load %result[] : memref<i64>
    func.call @report_run(%start, %stop, %answer) : (i64, i64, i64) -> ()
    scf.yield
  }
  return
}
