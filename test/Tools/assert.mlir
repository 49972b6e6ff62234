// RUN: env TPAL_NUM_THREADS=4 TPAL_HEARTBEAT=every:1 TPAL_STATS=1 \
// RUN:   tpal-run %s --prppt=rollforward > %t 2>&1 || echo "status $?" >> %t
// RUN: FileCheck %s --check-prefixes=CHECK,TASKS < %t
// RUN: env TPAL_NUM_THREADS=4 TPAL_HEARTBEAT=random:3 TPAL_STATS=1 \
// RUN:   tpal-run %s --prppt=poll > %t 2>&1 || echo "status $?" >> %t
// RUN: FileCheck %s --check-prefixes=CHECK,TASKS < %t
// RUN: tpal-run %s --serial > %t 2>&1 || echo "status $?" >> %t
// RUN: FileCheck %s < %t
// RUN: tpal-opt %s --tpal-pipeline -o %t.lowered
// RUN: env TPAL_NUM_THREADS=4 TPAL_HEARTBEAT=every:1 TPAL_STATS=1 \
// RUN:   mlir-runner %t.lowered --entry-point-result=void \
// RUN:   --shared-libs=%runner_libs > %t 2>&1 || echo "status $?" >> %t
// RUN: FileCheck %s --check-prefixes=CHECK,TASKS < %t

// An assertion fails late in a nest, in the part that is promoted first. The
// failure returns through every join, and nothing after the nest runs.

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2900 = arith.constant 2900 : index
  %c3000 = arith.constant 3000 : index
  // CHECK: before
  vector.print str "before\n"
  scf.parallel (%i) = (%c0) to (%c3000) step (%c1) {
    scf.parallel (%j) = (%c0) to (%i) step (%c1) {
      %ok = arith.cmpi ne, %j, %c2900 : index
      // CHECK-NOT: after
      // TASKS-DAG: promotions={{[1-9]}}
      // CHECK-DAG: assert.mlir:[[@LINE+1]]:7: error: assertion failed: unlucky column
      cf.assert %ok, "unlucky column"
    }
  }
  vector.print str "after\n"
  return
}

// CHECK-NOT: after
// CHECK: status 1{{$}}
