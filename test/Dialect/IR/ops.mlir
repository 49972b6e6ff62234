// RUN: tpal-opt %s | tpal-opt | FileCheck %s
// RUN: tpal-opt %s --mlir-print-op-generic | tpal-opt | FileCheck %s
// RUN: tpal-opt %s --emit-bytecode | tpal-opt | FileCheck %s

// CHECK: @types(!tpal.join_record, !tpal.join_record<f64, memref<?xi8>>)
func.func private @types(!tpal.join_record, !tpal.join_record<f64, memref<?xi8>>)

func.func private @keep(index, index) -> index
func.func private @promote(index, index, !tpal.join_record<i64, f32>, i64) -> index
func.func private @add(i64, i64) -> i64
func.func private @merge(i64, f32, i64, f32, i64) -> (i64, f32)
func.func private @pair(index) -> (i64, f32)
func.func private @work()

// CHECK-LABEL: @annotations
// CHECK-NEXT: tpal.prppt{{$}}
// CHECK-NEXT: tpal.prppt {tag}
// CHECK-NEXT: %[[FIRST:.*]] = tpal.jtppt assoc %arg0, %arg1 : i64 {
// CHECK-NEXT: ^bb0(%[[LHS:.*]]: i64, %{{.*}}: i64):
// CHECK-NEXT:   tpal.yield %[[LHS]] : i64
// CHECK:      tpal.jtppt assoc_comm %[[FIRST]], %arg1 : i64 {
// CHECK:      } {tag}
func.func @annotations(%a: i64, %b: i64) {
  tpal.prppt
  tpal.prppt {tag}
  %first = tpal.jtppt assoc %a, %b : i64 {
  ^bb0(%lhs: i64, %rhs: i64):
    tpal.yield %lhs : i64
  }
  %sum = tpal.jtppt assoc_comm %first, %b : i64 {
  ^bb0(%lhs: i64, %rhs: i64):
    %s = arith.addi %lhs, %rhs : i64
    tpal.yield %s : i64
  } {tag}
  return
}

// CHECK-LABEL: @plain_loop
// CHECK-NEXT: tpal.loop (%{{[^,]*}}) = %arg0 to %arg1 handler @keep() {
// CHECK-NEXT: } {tag}
func.func @plain_loop(%begin: index, %end: index) {
  tpal.loop (%i) = %begin to %end handler @keep() {
  } {tag}
  return
}

// CHECK-LABEL: @full_loop
// CHECK-NEXT: %record = tpal.jralloc combiner @merge(%arg2 : i64) : !tpal.join_record<i64, f32>
// CHECK-NEXT: %[[OWN:.*]]:2 = tpal.loop (%{{.*}}, %{{.*}}, %{{.*}}) = %arg0 to %arg1 extents [%arg1, %arg0]
// CHECK-SAME:     handler @promote(%record, %arg2 : !tpal.join_record<i64, f32>, i64)
// CHECK-SAME:     iter_args(%[[X:.*]] = %arg2, %[[Y:.*]] = %arg3) -> (i64, f32) {
// CHECK-NEXT:   tpal.yield %[[X]], %[[Y]] : i64, f32
// CHECK:      tpal.fork %record, @pair(%arg0 : index) : !tpal.join_record<i64, f32>
// CHECK-NEXT: tpal.join %record(%[[OWN]]#0, %[[OWN]]#1) : !tpal.join_record<i64, f32>
func.func @full_loop(%m: index, %n: index, %a: i64, %b: f32) {
  %record = tpal.jralloc combiner @merge(%a : i64) : !tpal.join_record<i64, f32>
  %own:2 = tpal.loop (%i, %j, %k) = %m to %n extents [%n, %m]
      handler @promote(%record, %a : !tpal.join_record<i64, f32>, i64)
      iter_args(%x = %a, %y = %b) -> (i64, f32) {
    tpal.yield %x, %y : i64, f32
  }
  tpal.fork %record, @pair(%m : index) : !tpal.join_record<i64, f32>
  %all:2 = tpal.join %record(%own#0, %own#1) : !tpal.join_record<i64, f32>
  return
}

// CHECK-LABEL: @no_operands
// CHECK-NEXT: %[[BARRIER:.*]] = tpal.jralloc : !tpal.join_record{{$}}
// CHECK-NEXT: tpal.fork %[[BARRIER]], @work() : !tpal.join_record
// CHECK-NEXT: tpal.join %[[BARRIER]] : !tpal.join_record
// CHECK-NEXT: tpal.jralloc combiner @add() : !tpal.join_record<i64>
func.func @no_operands(%a: i64) {
  %barrier = tpal.jralloc : !tpal.join_record
  tpal.fork %barrier, @work() : !tpal.join_record
  tpal.join %barrier : !tpal.join_record
  %record = tpal.jralloc combiner @add() : !tpal.join_record<i64>
  %sum = tpal.join %record(%a) : !tpal.join_record<i64>
  return
}
