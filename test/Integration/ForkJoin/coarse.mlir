// Coarse leaves use both workers although they never reach a point. Each leaf
// here waits for another to be running, so the test hangs if they run in turn.

// RUN: clang -shared -fPIC -O2 %S/Inputs/rendezvous.c -o %t.so
// DEFINE: %{run} = env TPAL_NUM_THREADS=2 TPAL_STATS=1 tpal-run %s --shared-libs=%t.so
// RUN: %{run} -e external 2>&1 | FileCheck %s
// RUN: %{run} -e external --prppt=poll 2>&1 | FileCheck %s
// RUN: %{run} -e compiled 2>&1 | FileCheck %s
// RUN: %{run} -e compiled --prppt=poll 2>&1 | FileCheck %s
// RUN: %{run} -e iterations 2>&1 | FileCheck %s
// RUN: %{run} -e iterations --prppt=poll 2>&1 | FileCheck %s

// CHECK: tpal: workers=2 {{.*}} promotions={{[1-9][0-9]*}} steals={{[1-9]}}

func.func private @rendezvous()

func.func @external() {
  tpal.par {
    func.call @rendezvous() : () -> ()
  }, {
    func.call @rendezvous() : () -> ()
  }
  return
}

// Counts itself in, and spins until the count reaches two.
func.func private @meet(%arrivals: memref<i64>) {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  memref.atomic_rmw addi %one, %arrivals[] : (i64, memref<i64>) -> i64
  scf.while : () -> () {
    %count = memref.atomic_rmw addi %zero, %arrivals[] : (i64, memref<i64>) -> i64
    %alone = arith.cmpi eq, %count, %one : i64
    scf.condition(%alone)
  } do {
    scf.yield
  }
  return
}

memref.global "private" @arrivals : memref<i64> = dense<0>

func.func @compiled() {
  %arrivals = memref.get_global @arrivals : memref<i64>
  tpal.par {
    func.call @meet(%arrivals) : (memref<i64>) -> ()
  }, {
    func.call @meet(%arrivals) : (memref<i64>) -> ()
  }
  return
}

func.func @iterations() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.parallel (%i) = (%c0) to (%c4) step (%c1) {
    func.call @rendezvous() : () -> ()
  }
  return
}
