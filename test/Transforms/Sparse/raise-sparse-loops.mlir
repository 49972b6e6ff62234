// RUN: tpal-opt %s --tpal-fuse-elementwise --tpal-insert-tensor-copies --tpal-sparsify --tpal-raise-sparse-loops --verify-diagnostics \
// RUN:   | FileCheck %s --implicit-check-not='scf.parallel' --implicit-check-not='scf.for'

!csr = tensor<8x8xf32, #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed), crdWidth = 16}>>
!coo = tensor<8x8xf32, #sparse_tensor.encoding<{map = (i, j) -> (i : compressed(nonunique), j : singleton)}>>
!bsr = tensor<8x8xf32, #sparse_tensor.encoding<{
  map = (i, j) -> (i floordiv 2 : dense, j floordiv 2 : compressed, i mod 2 : dense, j mod 2 : dense)}>>
!sparse = tensor<8xf32, #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>>
!vector = tensor<8xf32>
#id = affine_map<(i) -> (i)>

// CHECK-LABEL: @product
// CHECK:         scf.parallel
// CHECK:           scf.parallel {{.*}} init
func.func @product(%a: !csr, %x: !vector, %y: !vector) -> !vector {
  %result = linalg.matvec ins(%a, %x : !csr, !vector) outs(%y : !vector) -> !vector
  return %result : !vector
}

// CHECK-LABEL: @transposed_product
// CHECK:         scf.for
// CHECK:           scf.parallel
func.func @transposed_product(%a: !csr, %x: !vector, %y: !vector) -> !vector {
  // expected-remark @below {{loop stays serial: two iterations may write the same element}}
  %result = linalg.vecmat ins(%x, %a : !vector, !csr) outs(%y : !vector) -> !vector
  return %result : !vector
}

// CHECK-LABEL: @sum
// CHECK-COUNT-2: scf.parallel {{.*}} init
func.func @sum(%a: !csr, %init: tensor<f32>) -> tensor<f32> {
  %sum = linalg.reduce { arith.addf } ins(%a : !csr) outs(%init : tensor<f32>) dimensions = [0, 1]
  return %sum : tensor<f32>
}

// CHECK-LABEL: @blocks
// CHECK:         scf.parallel
// CHECK:           scf.for
// CHECK:             scf.parallel
// CHECK:               scf.parallel {{.*}} init
func.func @blocks(%a: !bsr, %x: !vector, %y: !vector) -> !vector {
  // expected-remark @below {{two iterations may write the same element}}
  %result = linalg.matvec ins(%a, %x : !bsr, !vector) outs(%y : !vector) -> !vector
  return %result : !vector
}

// CHECK-LABEL: @in_place
// CHECK-COUNT-2: scf.parallel
func.func @in_place(%a: !csr, %factor: f32) -> !csr {
  %result = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]} outs(%a : !csr) {
  ^bb0(%x: f32):
    %y = arith.mulf %x, %factor : f32
    linalg.yield %y : f32
  } -> !csr
  return %result : !csr
}

// CHECK-LABEL: @singleton_level
// CHECK:         scf.while
// CHECK:           scf.for
func.func @singleton_level(%a: !coo, %x: !vector, %y: !vector) -> !vector {
  // expected-remark @+2 {{each step through the coordinates depends on the last}}
  // expected-remark @below {{two iterations may write the same element}}
  %result = linalg.vecmat ins(%x, %a : !vector, !coo) outs(%y : !vector) -> !vector
  return %result : !vector
}

// CHECK-LABEL: @sparse_result
// CHECK:         scf.for
func.func @sparse_result(%x: !sparse, %y: !vector) -> !sparse {
  %empty = tensor.empty() : !sparse
  // expected-remark @below {{it inserts into a sparse tensor in order}}
  %result = linalg.mul ins(%x, %y : !sparse, !vector) outs(%empty : !sparse) -> !sparse
  return %result : !sparse
}

// CHECK-LABEL: @conversion
// CHECK:         scf.for
func.func @conversion(%x: !sparse) -> !vector {
  // expected-remark @below {{it visits a sparse tensor's entries in order}}
  %dense = sparse_tensor.convert %x : !sparse to !vector
  return %dense : !vector
}

// CHECK-LABEL: @not_associative
// CHECK:         scf.for
func.func @not_associative(%x: !sparse, %init: tensor<f32>) -> tensor<f32> {
  %zero = arith.constant 0.0 : f32
  // expected-remark @below {{the body is not known to be an associative reduction}}
  %result = linalg.generic {indexing_maps = [#id, affine_map<(i) -> ()>], iterator_types = ["reduction"]}
      ins(%x : !sparse) outs(%init : tensor<f32>) {
  ^bb0(%value: f32, %acc: f32):
    %next = sparse_tensor.reduce %acc, %value, %zero : f32 {
    ^bb0(%lhs: f32, %rhs: f32):
      %rest = arith.remf %lhs, %rhs : f32
      sparse_tensor.yield %rest : f32
    }
    linalg.yield %next : f32
  } -> tensor<f32>
  return %result : tensor<f32>
}

// CHECK-LABEL: @side_effects
// CHECK:         scf.for
func.func @side_effects(%x: !sparse, %y: !vector) -> !vector {
  // expected-remark @below {{its body may have side effects}}
  %result = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]} ins(%x : !sparse) outs(%y : !vector) {
  ^bb0(%value: f32, %old: f32):
    %new = sparse_tensor.unary %value : f32 to f32 present = {
    ^bb0(%entry: f32):
      vector.print %entry : f32
      sparse_tensor.yield %entry : f32
    } absent = {}
    linalg.yield %new : f32
  } -> !vector
  return %result : !vector
}

!csf = tensor<?x?x?xf32, #sparse_tensor.encoding<{
  map = (i, j, k) -> (i : dense, j : compressed, k : compressed), posWidth = 32}>>

// CHECK-LABEL: @segments_of_segments
// CHECK-COUNT-3: scf.parallel
func.func @segments_of_segments(%a: !csf, %factor: f32) -> !csf {
  %result = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (i, j, k)>],
                            iterator_types = ["parallel", "parallel", "parallel"]} outs(%a : !csf) {
  ^bb0(%x: f32):
    %y = arith.mulf %x, %factor : f32
    linalg.yield %y : f32
  } -> !csf
  return %result : !csf
}
