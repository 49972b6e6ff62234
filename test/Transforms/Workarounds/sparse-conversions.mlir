// RUN: tpal-run %s | FileCheck %s --match-full-lines
// RUN: not mlir-opt %s --pre-sparsification-rewrite 2>&1 | FileCheck %s --check-prefix=FAULT

// FAULT: 'tensor.empty' op incorrect number of dynamic sizes

#CSR = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>

func.func @count(%dense: tensor<2x3xf32>) {
  %zeros = arith.constant dense<0.0> : tensor<2x3xf32>
  %empty = tensor.empty() : tensor<2x3xf32>
  // Only the positive ones are stored, whether or not the sizes are dynamic.
  // CHECK:      2
  // CHECK-NEXT: 2
  %first = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
                           iterator_types = ["parallel", "parallel"]}
      ins(%dense : tensor<2x3xf32>) outs(%empty : tensor<2x3xf32>) {
  ^bb0(%x: f32, %unused: f32):
    %zero = arith.constant 0.0 : f32
    %positive = arith.maximumf %x, %zero : f32
    linalg.yield %positive : f32
  } -> tensor<2x3xf32>
  %dynamic = sparse_tensor.convert %first : tensor<2x3xf32> to tensor<?x?xf32, #CSR>
  %m = sparse_tensor.number_of_entries %dynamic : tensor<?x?xf32, #CSR>
  vector.print %m : index

  %second = arith.maximumf %dense, %zeros : tensor<2x3xf32>
  %static = sparse_tensor.convert %second : tensor<2x3xf32> to tensor<2x3xf32, #CSR>
  %n = sparse_tensor.number_of_entries %static : tensor<2x3xf32, #CSR>
  vector.print %n : index
  return
}

func.func @main() {
  %dense = arith.constant dense<[[0.0, -1.0, 2.0], [-3.0, 4.0, 0.0]]> : tensor<2x3xf32>
  call @count(%dense) : (tensor<2x3xf32>) -> ()
  return
}
