// A beat promotes the oldest loop that has iterations left, across loop levels
// and calls. Each handler prints its level: 1 and 2 share a function, and 3 is
// in a callee, which holds the only point.

// RUN: env TPAL_NUM_THREADS=1 TPAL_HEARTBEAT=every:4 tpal-run %s --prppt=poll \
// RUN:   | FileCheck %s
// RUN: env TPAL_NUM_THREADS=1 TPAL_HEARTBEAT=every:4 tpal-run %s \
// RUN:   | FileCheck %s

// The first three points are the loops' entries, so all three are running by
// the first beat. Two halvings use up an outer loop's three spare iterations.
// CHECK:      1
// CHECK-NEXT: 1
// CHECK-NEXT: 2
// CHECK-NEXT: 2
// CHECK-NEXT: 3

// Drops the upper half instead of forking it, to keep the trace short.
func.func private @halve(%next: index, %end: index, %level: index) -> index {
  %c2 = arith.constant 2 : index
  vector.print %level : index
  %sum = arith.addi %next, %end : index
  %middle = arith.divui %sum, %c2 : index
  return %middle : index
}

func.func private @innermost() {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %c100 = arith.constant 100 : index
  tpal.loop (%k) = %c0 to %c100 handler @halve(%c3 : index) {
    tpal.prppt
  }
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  tpal.loop (%i) = %c0 to %c4 handler @halve(%c1 : index) {
    tpal.loop (%j) = %c0 to %c4 handler @halve(%c2 : index) {
      func.call @innermost() : () -> ()
    }
  }
  return
}
