// The oldest latent work is promoted, whether it is a loop's or a branch's, and
// across calls. The innermost leaf keeps one worker until three pieces of work
// have run, so the other worker runs them, in the order of their promotion.

// DEFINE: %{run} = env TPAL_NUM_THREADS=2 TPAL_STATS=1 tpal-run %s
// RUN: %{run} 2>&1 | FileCheck %s
// RUN: %{run} --prppt=poll 2>&1 | FileCheck %s
// RUN: env TPAL_HEARTBEAT=every:1000 %{run} 2>&1 | FileCheck %s

// CHECK:      ( 1, 2, 3 )
// CHECK-NEXT: promotions=3 steals=3

func.func private @note(%level: index, %log: memref<3xindex>, %count: memref<i64>) {
  %one = arith.constant 1 : i64
  %turn = memref.atomic_rmw addi %one, %count[] : (i64, memref<i64>) -> i64
  %position = arith.index_cast %turn : i64 to index
  memref.store %level, %log[%position] : memref<3xindex>
  return
}

func.func private @innermost(%log: memref<3xindex>, %count: memref<i64>) {
  %c3 = arith.constant 3 : index
  %zero = arith.constant 0 : i64
  %three = arith.constant 3 : i64
  tpal.par {
    scf.while : () -> () {
      %done = memref.atomic_rmw addi %zero, %count[] : (i64, memref<i64>) -> i64
      %wait = arith.cmpi ult, %done, %three : i64
      scf.condition(%wait)
    } do {
      scf.yield
    }
  }, {
    func.call @note(%c3, %log, %count) : (index, memref<3xindex>, memref<i64>) -> ()
  }
  return
}

func.func private @middle(%log: memref<3xindex>, %count: memref<i64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  scf.parallel (%i) = (%c0) to (%c2) step (%c1) {
    %is_first = arith.cmpi eq, %i, %c0 : index
    scf.if %is_first {
      func.call @innermost(%log, %count) : (memref<3xindex>, memref<i64>) -> ()
    } else {
      func.call @note(%c2, %log, %count) : (index, memref<3xindex>, memref<i64>) -> ()
    }
  }
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i64
  %log = memref.alloca() : memref<3xindex>
  %count = memref.alloca() : memref<i64>
  memref.store %zero, %count[] : memref<i64>
  tpal.par {
    func.call @middle(%log, %count) : (memref<3xindex>, memref<i64>) -> ()
  }, {
    func.call @note(%c1, %log, %count) : (index, memref<3xindex>, memref<i64>) -> ()
  }
  %order = vector.load %log[%c0] : memref<3xindex>, vector<3xindex>
  vector.print %order : vector<3xindex>
  return
}
