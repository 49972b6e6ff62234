// The longest Collatz chain that starts below 100,000. Iterations differ in
// length, and nothing here says how to share them out.
//
//   TPAL_STATS=1 build/bin/tpal-run examples/collatz.mlir

func.func private @chain_length(%start: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %three = arith.constant 3 : i64
  %last, %steps = scf.while (%x = %start, %count = %zero)
      : (i64, i64) -> (i64, i64) {
    %more = arith.cmpi ne, %x, %one : i64
    scf.condition(%more) %x, %count : i64, i64
  } do {
  ^bb0(%x: i64, %count: i64):
    %odd = arith.trunci %x : i64 to i1
    %tripled = arith.muli %x, %three : i64
    %up = arith.addi %tripled, %one : i64
    %down = arith.shrui %x, %one : i64
    %next = arith.select %odd, %up, %down : i64
    %counted = arith.addi %count, %one : i64
    scf.yield %next, %counted : i64, i64
  }
  return %steps : i64
}

func.func @main() {
  %c1 = arith.constant 1 : index
  %limit = arith.constant 100000 : index
  %zero = arith.constant 0 : i64
  %longest = scf.parallel (%i) = (%c1) to (%limit) step (%c1)
      init (%zero) -> i64 {
    %start = arith.index_cast %i : index to i64
    %steps = func.call @chain_length(%start) : (i64) -> i64
    scf.reduce(%steps : i64) {
    ^bb0(%lhs: i64, %rhs: i64):
      %max = arith.maxsi %lhs, %rhs : i64
      scf.reduce.return %max : i64
    }
  }
  vector.print %longest : i64
  return
}

// CHECK: 350
