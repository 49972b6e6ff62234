// Under the default heartbeat, a signal moves a worker into the twin.
//
// Iteration 0 spins until iteration 1 has run, in a loop whose only point is a
// nop. The entry of the parallel loop gives away iteration 2 alone, so the
// program can end only if a signal brings the spinning worker to its handler.

// RUN: env TPAL_NUM_THREADS=2 TPAL_STATS=1 tpal-run %s --prppt=rollforward 2>&1 \
// RUN:   | FileCheck %s --check-prefixes=CHECK,%if rollforward %{NOP%} %else %{POLL%}
// RUN: env TPAL_NUM_THREADS=2 TPAL_STATS=1 tpal-run %s 2>&1 \
// RUN:   | FileCheck %s --check-prefixes=CHECK,POLL

// CHECK:     3
// CHECK:     tpal: workers=2 beats={{[0-9]+}} promotions=2 steals=2
// NOP-SAME:  rollforwards={{[1-9]}}
// POLL-SAME: rollforwards=0

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %one = arith.constant 1 : i64
  %zero = arith.constant 0 : i64
  %three = arith.constant 3 : i64
  %started = memref.alloca() : memref<i64>
  memref.store %zero, %started[] : memref<i64>
  scf.parallel (%i) = (%c0) to (%c3) step (%c1) {
    memref.atomic_rmw addi %one, %started[] : (i64, memref<i64>) -> i64
    %is_first = arith.cmpi eq, %i, %c0 : index
    scf.while : () -> () {
      %count = memref.atomic_rmw addi %zero, %started[] : (i64, memref<i64>) -> i64
      %some_missing = arith.cmpi ne, %count, %three : i64
      %wait = arith.andi %is_first, %some_missing : i1
      scf.condition(%wait)
    } do {
      scf.yield
    }
  }
  %total = memref.load %started[] : memref<i64>
  vector.print %total : i64
  return
}
