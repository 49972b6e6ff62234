// RUN: tpal-opt %s --tpal-input-pipeline --split-input-file \
// RUN:   | FileCheck %s --implicit-check-not=transform --implicit-check-not=module

// CHECK:      module {
// CHECK-NEXT:   func.func @nested_script
func.func @nested_script() {
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    transform.yield
  }
}
module {
  module {}
}

// -----

// CHECK:      module {
// CHECK-NEXT:   func.func @beside_script
module attributes {transform.with_named_sequence} {
  func.func @beside_script() {
    return
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    transform.yield
  }
  transform.sequence failures(propagate) {
  ^bb0(%root: !transform.any_op):
    transform.include @__transform_main failures(propagate) (%root) : (!transform.any_op) -> ()
  }
}

// -----

// CHECK:      module {
// CHECK:        module @library {
// CHECK-NEXT:     func.func @kept
func.func private @outer()
module @library {
  func.func @kept() {
    return
  }
}
