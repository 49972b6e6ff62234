// RUN: %run_everywhere %s

// Forks written by hand: a doubly recursive Fibonacci within a parallel loop,
// and one record with more tasks than a deque holds, whose results must fold
// newest first.

func.func private @add(%a: i64, %b: i64) -> i64 {
  %sum = arith.addi %a, %b : i64
  return %sum : i64
}

func.func private @fib(%n: i64) -> i64 {
  %k1 = arith.constant 1 : i64
  %k2 = arith.constant 2 : i64
  %isLeaf = arith.cmpi slt, %n, %k2 : i64
  cf.cond_br %isLeaf, ^leaf, ^split
^leaf:
  return %n : i64
^split:
  %n1 = arith.subi %n, %k1 : i64
  %n2 = arith.subi %n, %k2 : i64
  %record = tpal.jralloc combiner @add() : !tpal.join_record<i64>
  tpal.fork %record, @fib(%n2 : i64) : !tpal.join_record<i64>
  %own = func.call @fib(%n1) : (i64) -> i64
  %sum = tpal.join %record(%own) : !tpal.join_record<i64>
  return %sum : i64
}

func.func private @single(%i: index) -> (index, index) {
  %c1 = arith.constant 1 : index
  %next = arith.addi %i, %c1 : index
  return %i, %next : index, index
}

func.func private @abut(%a: index, %b: index, %c: index, %d: index) -> (index, index) {
  %touch = arith.cmpi eq, %b, %c : index
  cf.assert %touch, "intervals were combined out of order"
  return %a, %d : index, index
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c23 = arith.constant 23 : index
  // Enough points that some random beat is sure to fall on one.
  %c230 = arith.constant 230 : index
  %c2000 = arith.constant 2000 : index
  %k1 = arith.constant 1 : i64
  %fib = scf.parallel (%i) = (%c0) to (%c230) step (%c1) init (%k1) -> i64 {
    %wrapped = arith.remui %i, %c23 : index
    %n = arith.index_cast %wrapped : index to i64
    %term = func.call @fib(%n) : (i64) -> i64
    scf.reduce(%term : i64) {
    ^bb0(%lhs: i64, %rhs: i64):
      %both = arith.addi %lhs, %rhs : i64
      scf.reduce.return %both : i64
    }
  }
  // 1 + 10 * (fib(0) + ... + fib(22)) = 1 + 10 * (fib(24) - 1).
  // CHECK: 463671
  vector.print %fib : i64

  %record = tpal.jralloc combiner @abut() : !tpal.join_record<index, index>
  scf.for %i = %c0 to %c2000 step %c1 {
    %back = arith.subi %c2000, %i : index
    tpal.fork %record, @single(%back : index) : !tpal.join_record<index, index>
  }
  %span:2 = tpal.join %record(%c0, %c1) : !tpal.join_record<index, index>
  // CHECK-NEXT: 2001
  vector.print %span#1 : index
  return
}
