// RUN: tpal-opt %s --inline --canonicalize --cse --loop-invariant-code-motion \
// RUN:   | FileCheck %s

// Upstream's passes may move and copy annotations, but must not lose them.

// CHECK-LABEL: @one_trip
// CHECK-NOT: scf.parallel
// CHECK:     tpal.prppt
// CHECK:     %[[SUM:.*]] = tpal.jtppt assoc_comm %arg0, %arg1
// CHECK:     return %[[SUM]]
func.func @one_trip(%init: i64, %x: i64) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.parallel (%i) = (%c0) to (%c1) step (%c1) init (%init) -> i64 {
    tpal.prppt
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

// Points are neither merged, hoisted nor dead.
// CHECK-LABEL: @nest
// CHECK:      scf.parallel
// CHECK-NEXT:   tpal.prppt
// CHECK-NEXT:   scf.parallel
// CHECK-NEXT:     tpal.prppt
// CHECK-NEXT:     tpal.prppt
func.func @nest(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    tpal.prppt
    scf.parallel (%j) = (%c0) to (%n) step (%c1) {
      tpal.prppt
      tpal.prppt
    }
  }
  return
}

func.func private @keep(index, index) -> index

func.func private @square(%x: i64) -> i64 {
  %y = arith.muli %x, %x : i64
  return %y : i64
}

func.func private @loop(%n: index, %x: i64, %out: memref<?xi64>) {
  %c0 = arith.constant 0 : index
  %record = tpal.jralloc : !tpal.join_record
  tpal.loop (%i) = %c0 to %n handler @keep() {
    tpal.prppt
    %y = func.call @square(%x) : (i64) -> i64
    memref.store %y, %out[%i] : memref<?xi64>
  }
  tpal.join %record : !tpal.join_record
  return
}

// A tpal.loop is inlined, inlined into and hoisted from. Records stay distinct.
// CHECK-LABEL: @caller
// CHECK:      %[[FIRST:.*]] = tpal.jralloc
// CHECK-NEXT: arith.muli
// CHECK-NEXT: tpal.loop
// CHECK-NEXT:   tpal.prppt
// CHECK-NEXT:   memref.store
// CHECK:      tpal.join %[[FIRST]]
// CHECK-NEXT: %[[SECOND:.*]] = tpal.jralloc
// CHECK:      tpal.join %[[SECOND]]
func.func @caller(%n: index, %x: i64, %out: memref<?xi64>) {
  call @loop(%n, %x, %out) : (index, i64, memref<?xi64>) -> ()
  call @loop(%n, %x, %out) : (index, i64, memref<?xi64>) -> ()
  return
}
