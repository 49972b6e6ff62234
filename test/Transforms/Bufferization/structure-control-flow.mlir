// RUN: tpal-opt %s --tpal-structure-control-flow --verify-diagnostics | FileCheck %s

!vector = tensor<8xf32>

// CHECK-LABEL: @reduces_tensors
// CHECK-SAME:    %[[X:[^:]*]]: tensor<8xf32>
// CHECK:         scf.for
// CHECK:           scf.for {{.*}} iter_args(%[[ACC:.*]] = %{{.*}})
// CHECK:             arith.addf %[[ACC]], %[[X]]
func.func @reduces_tensors(%x: !vector, %first: index, %n: index, %step: index) -> !vector {
  // expected-remark @below {{loop stays serial: it reduces tensors}}
  %sum = scf.parallel (%i, %j) = (%first, %first) to (%n, %n) step (%step, %step) init (%x) -> !vector {
    scf.reduce(%x : !vector) {
    ^bb0(%lhs: !vector, %rhs: !vector):
      %both = arith.addf %lhs, %rhs : !vector
      scf.reduce.return %both : !vector
    }
  }
  return %sum : !vector
}

func.func private @more() -> i1

// CHECK-LABEL: @branches_on_tensors
// CHECK:         scf.while
// CHECK-NOT:     {{cf\.br|ub\.poison : tensor}}
func.func @branches_on_tensors(%x: !vector) -> !vector {
  cf.br ^loop(%x : !vector)
^loop(%t: !vector):
  %next = arith.negf %t : !vector
  %again = call @more() : () -> i1
  cf.cond_br %again, ^loop(%next : !vector), ^exit
^exit:
  return %next : !vector
}

// CHECK-LABEL: @branches_without_tensors
// CHECK:         cf.cond_br
func.func @branches_without_tensors() {
  cf.br ^loop
^loop:
  %again = call @more() : () -> i1
  cf.cond_br %again, ^loop, ^exit
^exit:
  return
}

// CHECK-LABEL: @early_return
// CHECK-NOT:     cf.
// CHECK:         scf.if
// CHECK:           tpal.par
func.func @early_return(%is_leaf: i1) {
  cf.cond_br %is_leaf, ^leaf, ^split
^leaf:
  return
^split:
  tpal.par {
    func.call @early_return(%is_leaf) : (i1) -> ()
  }, {
    func.call @early_return(%is_leaf) : (i1) -> ()
  }
  return
}
