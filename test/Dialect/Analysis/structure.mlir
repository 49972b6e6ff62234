// RUN: tpal-opt %s --tpal-annotate --tpal-print-task-analysis -o /dev/null \
// RUN:   | FileCheck %s --match-full-lines

// CHECK: context rho lambda effort stack closure

// The first three are in the paper's Table 4, with the same rho and lambda.

// CHECK-NEXT: fib 2 0 2 recursive 16 B
func.func @fib(%n: i64) -> i64 {
  %c1 = arith.constant 1 : i64
  %c2 = arith.constant 2 : i64
  %small = arith.cmpi slt, %n, %c2 : i64
  %result = scf.if %small -> i64 {
    scf.yield %n : i64
  } else {
    %a, %b = tpal.par -> (i64, i64) {
      %m = arith.subi %n, %c1 : i64
      %x = func.call @fib(%m) : (i64) -> i64
      tpal.yield %x : i64
    }, {
      %m = arith.subi %n, %c2 : i64
      %x = func.call @fib(%m) : (i64) -> i64
      tpal.yield %x : i64
    }
    %sum = arith.addi %a, %b : i64
    scf.yield %sum : i64
  }
  return %result : i64
}

// CHECK-NEXT: delannoy 3 0 1 recursive 24 B
func.func @delannoy(%x: i64, %y: i64) -> i64 {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %least = arith.minsi %x, %y : i64
  %edge = arith.cmpi eq, %least, %c0 : i64
  cf.cond_br %edge, ^edge, ^inside
^edge:
  return %c1 : i64
^inside:
  %x1 = arith.subi %x, %c1 : i64
  %y1 = arith.subi %y, %c1 : i64
  %a, %b, %c = tpal.par -> (i64, i64, i64) {
    %r = func.call @delannoy(%x1, %y) : (i64, i64) -> i64
    tpal.yield %r : i64
  }, {
    %r = func.call @delannoy(%x1, %y1) : (i64, i64) -> i64
    tpal.yield %r : i64
  }, {
    %r = func.call @delannoy(%x, %y1) : (i64, i64) -> i64
    tpal.yield %r : i64
  }
  %ab = arith.addi %a, %b : i64
  %abc = arith.addi %ab, %c : i64
  return %abc : i64
}

// CHECK-NEXT: queens 1 1 {{[0-9]+}} recursive 80 B
func.func @queens(%n: index, %columns: index, %left: index, %right: index) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %none = arith.constant 0 : i64
  %placed = math.ctpop %columns : index
  %done = arith.cmpi eq, %placed, %n : index
  %own = arith.extui %done : i1 to i64
  %count = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%own) -> i64 {
    %bit = arith.shli %c1, %i : index
    %diagonals = arith.ori %left, %right : index
    %attacked = arith.ori %columns, %diagonals : index
    %clash = arith.andi %attacked, %bit : index
    %free = arith.cmpi eq, %clash, %c0 : index
    %below = scf.if %free -> i64 {
      %c = arith.ori %columns, %bit : index
      %l = arith.ori %left, %bit : index
      %r = arith.ori %right, %bit : index
      %l1 = arith.shli %l, %c1 : index
      %r1 = arith.shrui %r, %c1 : index
      %x = func.call @queens(%n, %c, %l1, %r1) : (index, index, index, index) -> i64
      scf.yield %x : i64
    } else {
      scf.yield %none : i64
    }
    scf.reduce(%below : i64) {
    ^bb0(%lhs: i64, %rhs: i64):
      %sum = arith.addi %lhs, %rhs : i64
      scf.reduce.return %sum : i64
    }
  }
  return %count : i64
}

// Mutual recursion, with the loop in the function that is not a context. Only
// one branch leads back.
// CHECK-NEXT: visit 1 2 1 recursive 8 B
func.func @visit(%n: index) {
  tpal.par {
    func.call @visit_children(%n) : (index) -> ()
  }, {
    func.call @leaf() : () -> ()
  }
  return
}

func.func @visit_children(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    func.call @visit(%i) : (index) -> ()
  }
  return
}

func.func @leaf() {
  return
}

// Recursion beneath a task, or around it, is not recursive parallelism.
// CHECK-NEXT: beside 0 0 {{[0-9]+}} recursive 8 B
func.func @beside(%n: index) {
  tpal.par {
    func.call @visit(%n) : (index) -> ()
  }, {
    tpal.yield
  }
  func.call @beside(%n) : (index) -> ()
  return
}

// The inner loop makes 100 trips of 3 operations and its own control.
// CHECK-NEXT: rows 0 1 400 {{[0-9]+}} B 104 B
func.func @rows(%m: memref<?x?xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    scf.for %j = %c0 to %n step %c1 {
      %x = memref.load %m[%i, %j] : memref<?x?xf32>
      %y = arith.addf %x, %x : f32
      memref.store %y, %m[%i, %j] : memref<?x?xf32>
    }
  }
  return
}

// The handler's fork is a site of the function with the mark.
// CHECK-NEXT: marked 2 0 1 recursive 16 B
func.func @marked(%n: i64) -> i64 {
  %record = tpal.jralloc : !tpal.join_record<i64>
  %a = tpal.mark handler @fork_right(%record, %n : !tpal.join_record<i64>, i64)
      -> i64 {
    %x = func.call @marked(%n) : (i64) -> i64
    tpal.yield %x : i64
  }
  %b = tpal.join %record : !tpal.join_record<i64> else {
    %y = func.call @marked(%n) : (i64) -> i64
    tpal.yield %y : i64
  }
  return %b : i64
}

func.func private @fork_right(%record: !tpal.join_record<i64>, %n: i64) {
  tpal.fork %record, @marked(%n : i64) : !tpal.join_record<i64>
  return
}

// CHECK-NEXT: forks_in_loop 0 1 1 {{[0-9]+}} B 0 B
// CHECK-NOT:  {{.+}}
func.func @forks_in_loop(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %record = tpal.jralloc : !tpal.join_record
  scf.for %i = %c0 to %n step %c1 {
    tpal.fork %record, @leaf() : !tpal.join_record
  }
  tpal.join %record : !tpal.join_record
  return
}
