// Counts the ways to put n queens on an n by n board so that none attacks
// another. Input: n, at most 32.

// Fills the rows from %row on. Each mask has a bit for each square of this row
// that an earlier queen attacks: along a column, or along either diagonal.
func.func private @queens(%n: index, %row: index, %columns: i32, %rising: i32,
                          %falling: i32) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %no_bits = arith.constant 0 : i32
  %bit = arith.constant 1 : i32
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %is_full = arith.cmpi eq, %row, %n : index
  %solutions = scf.if %is_full -> i64 {
    scf.yield %one : i64
  } else {
    %next_row = arith.addi %row, %c1 : index
    %diagonals = arith.ori %rising, %falling : i32
    %attacked = arith.ori %columns, %diagonals : i32
    %sum = scf.parallel (%column) = (%c0) to (%n) step (%c1)
        init (%zero) -> i64 {
      %shift = arith.index_cast %column : index to i32
      %queen = arith.shli %bit, %shift : i32
      %clash = arith.andi %attacked, %queen : i32
      %is_safe = arith.cmpi eq, %clash, %no_bits : i32
      %count = scf.if %is_safe -> i64 {
        %next_columns = arith.ori %columns, %queen : i32
        %all_rising = arith.ori %rising, %queen : i32
        %all_falling = arith.ori %falling, %queen : i32
        %next_rising = arith.shli %all_rising, %bit : i32
        %next_falling = arith.shrui %all_falling, %bit : i32
        %found = func.call @queens(%n, %next_row, %next_columns, %next_rising,
                                   %next_falling)
            : (index, index, i32, i32, i32) -> i64
        scf.yield %found : i64
      } else {
        scf.yield %zero : i64
      }
      scf.reduce(%count : i64) {
      ^bb0(%left: i64, %right: i64):
        %both = arith.addi %left, %right : i64
        scf.reduce.return %both : i64
      }
    }
    scf.yield %sum : i64
  }
  return %solutions : i64
}

func.func @kernel(%n: index, %result: memref<i64>)
    attributes {no_inline, passthrough = ["noinline"]} {
  %c0 = arith.constant 0 : index
  %none = arith.constant 0 : i32
  %solutions = call @queens(%n, %c0, %none, %none, %none)
      : (index, index, i32, i32, i32) -> i64
  memref.store %solutions, %result[] : memref<i64>
  return
}

func.func @main() {
  %n = call @read_size() : () -> index
  %result = memref.alloc() : memref<i64>

  call @announce_ready() : () -> ()
  scf.while : () -> () {
    %wanted = func.call @await_run() : () -> i1
    scf.condition(%wanted)
  } do {
    %start = func.call @nanoseconds() : () -> i64
    func.call @kernel(%n, %result) : (index, memref<i64>) -> ()
    %stop = func.call @nanoseconds() : () -> i64
    %answer = memref.load %result[] : memref<i64>
    func.call @report_run(%start, %stop, %answer) : (i64, i64, i64) -> ()
    scf.yield
  }
  return
}
