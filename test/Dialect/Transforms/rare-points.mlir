// A search polls for each move that it makes, and in a long loop for each test.
// If the move is a recursion, the poll at the start of the next loop serves.

// RUN: tpal-opt %s --tpal-annotate --tpal-strip-mine | FileCheck %s
// RUN: env TPAL_NUM_THREADS=2 TPAL_HEARTBEAT=every:50 TPAL_STATS=1 tpal-run %s 2>&1 \
// RUN:   | FileCheck %s --check-prefix=RUNS

// CHECK-LABEL: func.func private @search
// CHECK:      scf.parallel
// CHECK-NEXT:   tpal.prppt {tpal.for_long_loops}
// CHECK-NOT:    tpal.prppt
// CHECK-LABEL: func.func @search_some
// CHECK:      scf.parallel
// CHECK-NEXT:   tpal.prppt {tpal.for_long_loops}
// CHECK:        scf.if
// CHECK-NEXT:     tpal.prppt{{$}}

// The long loop never recurs, so only its own points can promote that often.
// RUNS:      1093
// RUNS-NEXT: 1
// RUNS-NEXT: promotions={{[1-9][0-9][0-9][0-9]+}}

func.func private @search(%moves: index, %depth: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %nodes = scf.parallel (%move) = (%c0) to (%moves) step (%c1) init (%c1) -> index {
    %mixed = arith.muli %move, %depth : index
    %is_allowed = arith.cmpi ugt, %mixed, %c0 : index
    %below = scf.if %is_allowed -> index {
      %deeper = arith.subi %depth, %c1 : index
      %found = func.call @search(%moves, %deeper) : (index, index) -> index
      scf.yield %found : index
    } else {
      scf.yield %c0 : index
    }
    scf.reduce(%below : index) {
    ^bb0(%lhs: index, %rhs: index):
      %both = arith.addi %lhs, %rhs : index
      scf.reduce.return %both : index
    }
  }
  return %nodes : index
}

func.func @search_some(%n: index, %deepest: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%depth) = (%c0) to (%n) step (%c1) {
    %is_wanted = arith.cmpi ule, %depth, %deepest : index
    scf.if %is_wanted {
      %nodes = func.call @search(%n, %depth) : (index, index) -> index
    }
  }
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c6 = arith.constant 6 : index
  %many = arith.constant 1000000 : index
  %tree = call @search(%c4, %c6) : (index, index) -> index
  vector.print %tree : index
  %flat = call @search(%many, %c0) : (index, index) -> index
  vector.print %flat : index
  return
}
