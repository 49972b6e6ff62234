// Programs of several shapes. A digit on the standard input chooses one.

func.func private @getchar() -> i32

// Serial work, in which `max-strip=1` puts a point per iteration.
func.func private @churn(%steps: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %result = scf.for %i = %c0 to %steps step %c1 iter_args(%x = %steps) -> index {
    %square = arith.muli %x, %x : index
    %next = arith.addi %square, %i : index
    scf.yield %next : index
  }
  return %result : index
}

func.func private @flat(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %sum = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%c0) -> index {
    scf.reduce(%i : index) {
    ^bb0(%lhs: index, %rhs: index):
      %both = arith.addi %lhs, %rhs : index
      scf.reduce.return %both : index
    }
  }
  return %sum : index
}

func.func private @triangle(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %sum = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%c0) -> index {
    %row = func.call @flat(%i) : (index) -> index
    scf.reduce(%row : index) {
    ^bb0(%lhs: index, %rhs: index):
      %both = arith.addi %lhs, %rhs : index
      scf.reduce.return %both : index
    }
  }
  return %sum : index
}

func.func private @fib(%n: index) -> index {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %is_leaf = arith.cmpi ult, %n, %c2 : index
  %result = scf.if %is_leaf -> index {
    scf.yield %n : index
  } else {
    %a, %b = tpal.par -> (index, index) {
      %m = arith.subi %n, %c1 : index
      %x = func.call @fib(%m) : (index) -> index
      tpal.yield %x : index
    }, {
      %m = arith.subi %n, %c2 : index
      %y = func.call @fib(%m) : (index) -> index
      tpal.yield %y : index
    }
    %sum = arith.addi %a, %b : index
    scf.yield %sum : index
  }
  return %result : index
}

// A spine of forks down the right, each with serial work on its left.
func.func private @comb(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %is_leaf = arith.cmpi eq, %n, %c0 : index
  %result = scf.if %is_leaf -> index {
    scf.yield %n : index
  } else {
    %a, %b = tpal.par -> (index, index) {
      %x = func.call @churn(%n) : (index) -> index
      tpal.yield %x : index
    }, {
      %m = arith.subi %n, %c1 : index
      %y = func.call @comb(%m) : (index) -> index
      tpal.yield %y : index
    }
    %sum = arith.addi %a, %b : index
    scf.yield %sum : index
  }
  return %result : index
}

// A spine down the left, longer than any deque, with a loop on each right.
func.func private @vine(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %is_leaf = arith.cmpi eq, %n, %c0 : index
  %result = scf.if %is_leaf -> index {
    scf.yield %n : index
  } else {
    %a, %b = tpal.par -> (index, index) {
      %m = arith.subi %n, %c1 : index
      %x = func.call @vine(%m) : (index) -> index
      tpal.yield %x : index
    }, {
      %length = arith.remui %n, %c7 : index
      %y = func.call @flat(%length) : (index) -> index
      tpal.yield %y : index
    }
    %sum = arith.addi %a, %b : index
    scf.yield %sum : index
  }
  return %result : index
}

// Iterations of very different lengths, with no parallelism in them.
func.func private @skewed(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %sum = scf.parallel (%i) = (%c1) to (%n) step (%c1) init (%c0) -> index {
    %steps = arith.divui %n, %i : index
    %own = func.call @churn(%steps) : (index) -> index
    scf.reduce(%own : index) {
    ^bb0(%lhs: index, %rhs: index):
      %both = arith.addi %lhs, %rhs : index
      scf.reduce.return %both : index
    }
  }
  return %sum : index
}

func.func @main() {
  %c16 = arith.constant 16 : index
  %c80 = arith.constant 80 : index
  %c500 = arith.constant 500 : index
  %c5000 = arith.constant 5000 : index
  %zero = arith.constant 48 : i32
  %char = call @getchar() : () -> i32
  %digit = arith.subi %char, %zero : i32
  %choice = arith.index_cast %digit : i32 to index
  %result = scf.index_switch %choice -> index
  case 0 {
    %r = func.call @flat(%c5000) : (index) -> index
    scf.yield %r : index
  }
  case 1 {
    %r = func.call @triangle(%c80) : (index) -> index
    scf.yield %r : index
  }
  case 2 {
    %r = func.call @fib(%c16) : (index) -> index
    scf.yield %r : index
  }
  case 3 {
    %r = func.call @comb(%c80) : (index) -> index
    scf.yield %r : index
  }
  case 4 {
    %r = func.call @vine(%c5000) : (index) -> index
    scf.yield %r : index
  }
  default {
    %r = func.call @skewed(%c500) : (index) -> index
    scf.yield %r : index
  }
  vector.print %result : index
  return
}
