// RUN: tpal-opt %s --tpal-outline --split-input-file --verify-diagnostics \
// RUN:   | FileCheck %s

// CHECK-LABEL: func private @sum.loop0.combiner(%arg0: i64, %arg1: i64) -> i64
// CHECK:   tpal.jtppt assoc_comm %arg0, %arg1

// CHECK-LABEL: func private @sum.loop0.parallel(%arg0: index, %arg1: index, %arg2: memref<?xi64>) -> i64
// CHECK:   %record = tpal.jralloc combiner @sum.loop0.combiner()
// CHECK:   %[[OWN:.*]] = tpal.loop (%[[I:.*]]) = %arg0 to %arg1 handler @sum.loop0.handler(%record, %arg2 :
// CHECK:     tpal.prppt
// CHECK:     memref.load %arg2[%[[I]]]
// CHECK:   tpal.join %record(%[[OWN]])

// CHECK-LABEL: func private @sum.loop0.handler
// CHECK:   %[[LEFT:.*]] = arith.subi %arg1, %arg0
// CHECK:   %[[HALF:.*]] = arith.divui %[[LEFT]], %c2
// CHECK:   %[[MIDDLE:.*]] = arith.addi %arg0, %[[HALF]]
// CHECK:   tpal.fork %arg2, @sum.loop0.parallel(%[[MIDDLE]], %arg1, %arg3 :
// CHECK:   return %[[MIDDLE]]

// `init` is folded in once, leftmost, and is the result of an empty loop.
// CHECK-LABEL: func private @sum.loop0.serial
// CHECK:     %[[ALL:.*]] = func.call @sum.loop0.parallel(
// CHECK:     func.call @sum.loop0.combiner(%arg0, %[[ALL]])
// CHECK:   } else {
// CHECK:     scf.yield %arg0

// CHECK-LABEL: func @sum(
// CHECK-NOT: scf.parallel
// CHECK:     call @sum.loop0.serial(%arg2,
func.func @sum(%n: index, %in: memref<?xi64>, %init: i64) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%init) -> i64 {
    tpal.prppt
    %x = memref.load %in[%i] : memref<?xi64>
    scf.reduce(%x : i64) {
    ^bb0(%a: i64, %b: i64):
      %merged = tpal.jtppt assoc_comm %a, %b : i64 {
      ^bb0(%lhs: i64, %rhs: i64):
        %s = arith.addi %lhs, %rhs : i64
        tpal.yield %s : i64
      }
      scf.reduce.return %merged : i64
    }
  }
  return %r : i64
}

// -----

// Each body exists once, and all of a loop's dimensions share one tpal.loop.
// CHECK-LABEL: func private @nest.loop1.parallel
// CHECK:       tpal.jralloc : !tpal.join_record
// CHECK:       tpal.loop (%{{.*}}, %{{.*}}) = %arg0 to %arg1 extents [%{{.*}}]
// CHECK:         memref.store
// CHECK-NOT:   memref.store
// CHECK:     func private @nest.loop0.parallel
// CHECK:       tpal.loop
// CHECK:         call @nest.loop1.serial
// CHECK-NOT:   memref.store
func.func @nest(%n: index, %out: memref<?x?x?xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    tpal.prppt
    scf.parallel (%j, %k) = (%c0, %c0) to (%i, %n) step (%c1, %c1) {
      tpal.prppt
      memref.store %i, %out[%i, %j, %k] : memref<?x?x?xindex>
    }
  }
  return
}

// -----

// CHECK-LABEL: func @left_alone(
// CHECK-COUNT-2: scf.parallel
func.func @left_alone(%n: index, %x: i64) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {}
  // expected-remark @below {{loop stays serial: a reduction is not a 'tpal.jtppt'}}
  %r = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%x) -> i64 {
    tpal.prppt
    scf.reduce(%x : i64) {
    ^bb0(%lhs: i64, %rhs: i64):
      %both = arith.addi %lhs, %rhs : i64
      scf.reduce.return %both : i64
    }
  }
  return
}
