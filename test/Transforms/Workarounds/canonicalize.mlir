// RUN: tpal-opt %s --tpal-canonicalize | FileCheck %s
// RUN: tpal-opt %s --tpal-input-pipeline | FileCheck %s
// RUN: mlir-opt %s --canonicalize | FileCheck %s --check-prefix=FAULT

// FAULT-LABEL: @large_step
// FAULT-NEXT:    return

// CHECK-LABEL: @large_step
// CHECK:         %[[STEP:.*]] = llvm.freeze %c-126_i8
// CHECK:         scf.for unsigned {{.*}} step %[[STEP]]
func.func @large_step(%lower: i8, %upper: i8) {
  %step = arith.constant 130 : i8
  scf.for unsigned %i = %lower to %upper step %step : i8 {
    vector.print %i : i8
  }
  return
}

// The bound is a constant only once it has been folded.
// CHECK-LABEL: @large_span
// CHECK:         %[[UPPER:.*]] = llvm.freeze %c100_i8
// CHECK:         scf.for {{.*}} to %[[UPPER]]
func.func @large_span(%step: i8) {
  %lower = arith.constant -100 : i8
  %fifty = arith.constant 50 : i8
  %upper = arith.addi %fifty, %fifty : i8
  scf.for %i = %lower to %upper step %step : i8 {
    vector.print %i : i8
  }
  return
}

// CHECK-LABEL: @parallel_spans
// CHECK:         scf.parallel (%{{[^,]*}}, %{{[^,]*}}) =
// CHECK:         scf.{{forall|parallel}} (%{{[^,]*}}, %{{[^,]*}})
func.func @parallel_spans() {
  %lower = arith.constant -5000000000000000000 : index
  %upper = arith.constant 5000000000000000000 : index
  %step = arith.constant 2000000000000000000 : index
  scf.parallel (%i, %j) = (%lower, %lower) to (%upper, %upper) step (%step, %step) {
    vector.print %i : index
  }
  scf.forall (%i, %j) = (0, -5000000000000000000) to (9, 5000000000000000000) step (1, %step) {
    vector.print %j : index
  }
  return
}

// CHECK-LABEL: @ordinary
// CHECK-NOT:     llvm.freeze
// CHECK:         scf.for unsigned
// CHECK-NOT:     scf.for
func.func @ordinary(%lower: i8, %upper: i8) {
  %step = arith.constant 127 : i8
  %least = arith.constant -128 : i8
  scf.for unsigned %i = %lower to %upper step %step : i8 {
    vector.print %i : i8
  }
  scf.for %i = %step to %least step %step : i8 {
    vector.print %i : i8
  }
  return
}

// In a list of static bounds, the least index stands for a dynamic one.
// CHECK-LABEL: @least_bound
// CHECK: arith.constant -9223372036854775808
// CHECK: scf.{{forall|parallel}} ({{.*}}) = (%{{[0-9c].*}}) to (%arg0)
func.func @least_bound(%upper: index, %last: memref<index>) {
  %least = arith.constant -9223372036854775808 : index
  scf.forall (%i) = (%least) to (%upper) step (2) {
    memref.store %i, %last[] : memref<index>
  }
  return
}
