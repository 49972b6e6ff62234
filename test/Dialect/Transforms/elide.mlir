// RUN: tpal-opt %s --tpal-elide --split-input-file --verify-diagnostics \
// RUN:   | FileCheck %s --implicit-check-not=tpal.

// CHECK-LABEL: @annotations
// CHECK:      scf.reduce(
// CHECK-NEXT: ^bb0(%[[LHS:.*]]: i64, %[[RHS:.*]]: i64):
// CHECK-NEXT:   %[[SUM:.*]] = arith.addi %[[LHS]], %[[RHS]]
// CHECK-NEXT:   scf.reduce.return %[[SUM]]
func.func @annotations(%n: index, %x: i64) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%x) -> i64 {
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
  return
}

// -----

func.func private @add(index, index) -> index

// CHECK-NOT: @promote
func.func private @promote(%next: index, %end: index, %record: !tpal.join_record<index>) -> index {
  tpal.fork %record, @loop(%next, %end : index, index) : !tpal.join_record<index>
  return %next : index
}

// CHECK-LABEL: @loop
// CHECK:     %[[OWN:.*]]:3 = scf.while
// CHECK:       arith.cmpi ult, %{{.*}}, %arg1
// CHECK-NOT: call
// CHECK:     return %[[OWN]]#2
func.func @loop(%begin: index, %end: index) -> index {
  %record = tpal.jralloc combiner @add() : !tpal.join_record<index>
  %own = tpal.loop (%i) = %begin to %end handler @promote(%record : !tpal.join_record<index>) iter_args(%x = %begin) -> index {
    tpal.yield %i : index
  }
  %all = tpal.join %record(%own) : !tpal.join_record<index>
  return %all : index
}

// CHECK-LABEL: @fork
// CHECK: call @loop(%arg0, %arg0)
// CHECK: memref.store %{{.*}}, %[[SLOT:.*]][] : memref<index>
// CHECK: %[[PENDING:.*]] = memref.load %[[SLOT]][]
// CHECK: call @add(%arg0, %[[PENDING]])
func.func @fork(%n: index) -> index {
  %record = tpal.jralloc combiner @add() : !tpal.join_record<index>
  tpal.fork %record, @loop(%n, %n : index, index) : !tpal.join_record<index>
  %all = tpal.join %record(%n) : !tpal.join_record<index>
  return %all : index
}

// -----

func.func private @make() -> tuple<i64>
func.func private @merge(tuple<i64>, tuple<i64>) -> tuple<i64>
func.func @unstorable(%own: tuple<i64>) {
  // expected-error @below {{cannot be elided: its partial results do not fit in a memref}}
  %record = tpal.jralloc combiner @merge() : !tpal.join_record<tuple<i64>>
  tpal.fork %record, @make() : !tpal.join_record<tuple<i64>>
  %all = tpal.join %record(%own) : !tpal.join_record<tuple<i64>>
  return
}
