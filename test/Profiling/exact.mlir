// The graph of a small program, in points.

// RUN: env TPAL_HEARTBEAT=every:1 tpal-profile --unit=points --tau=10 \
// RUN:   --graph=%t.graph tpal-run %s --max-strip=1 | FileCheck %s
// RUN: env TPAL_HEARTBEAT=every:1 TPAL_NUM_THREADS=4 tpal-profile --unit=points \
// RUN:   --tau=10 tpal-run %s --max-strip=1 --prppt=poll | FileCheck %s
// RUN: grep -v '^strand [0-9]* 0' %t.graph | FileCheck %s --check-prefix=GRAPH

// By default even one worker splits a region as far as it can, at once.
// RUN: env TPAL_HEARTBEAT_US=10000000 tpal-profile tpal-run %s --max-strip=1 \
// RUN:   | FileCheck %s --check-prefix=TIMED

func.func private @spin(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %result = scf.for %i = %c0 to %n step %c1 iter_args(%x = %n) -> index {
    %next = arith.muli %x, %x : index
    scf.yield %next : index
  }
  return %result : index
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %c8 = arith.constant 8 : index
  %c20 = arith.constant 20 : index

  // A point on entry, a fork, and then 5 points beside 20.
  // GRAPH:      region 0
  // GRAPH-NEXT: strand {{[0-9]+}} 1
  // GRAPH-NEXT: fork 0
  // GRAPH-NEXT: strand {{[0-9]+}} 5
  // GRAPH-NEXT: child
  // GRAPH-NEXT: strand {{[0-9]+}} 20
  // GRAPH-NEXT: join
  // GRAPH-NEXT: end
  // GRAPH-NEXT: serial
  // CHECK-DAG: {{^ +}}1 1 36 31 1.2 main {{.*}}exact.mlir:[[@LINE+2]]:12
  // TIMED-DAG: {{^ +}}1 1 {{.*}} main {{.*}}exact.mlir:[[@LINE+1]]:12
  %a, %b = tpal.par -> (index, index) {
    %x = func.call @spin(%c5) : (index) -> index
    tpal.yield %x : index
  }, {
    %y = func.call @spin(%c20) : (index) -> index
    tpal.yield %y : index
  }

  // The entry and 8 iterations are 9 points. Each point forks once if it can:
  // [4, 8), [2, 4), [6, 8), [3, 4) and [7, 8). The path to the last of those has
  // three forks and four points.
  // CHECK-DAG: {{^ +}}1 5 59 34 1.7 main {{.*}}exact.mlir:[[@LINE+2]]:10
  // TIMED-DAG: {{^ +}}1 7 {{.*}} main {{.*}}exact.mlir:[[@LINE+1]]:10
  %sum = scf.parallel (%i) = (%c0) to (%c8) step (%c1) init (%a) -> index {
    scf.reduce(%b : index) {
    ^bb0(%lhs: index, %rhs: index):
      %both = arith.addi %lhs, %rhs : index
      scf.reduce.return %both : index
    }
  }
  vector.print %sum : index
  return
}
// TIMED: between regions
