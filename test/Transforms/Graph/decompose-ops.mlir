// RUN: tpal-opt %s --tpal-decompose-ops | FileCheck %s

// An argument is not overwritten.
// CHECK-LABEL: @elementwise
// CHECK:         %[[EMPTY:.*]] = tensor.empty
// CHECK:         linalg.generic {{.*}} outs(%[[EMPTY]] :
// CHECK:           math.exp
func.func @elementwise(%x: tensor<?xf32>) -> tensor<?xf32> {
  %y = math.exp %x : tensor<?xf32>
  return %y : tensor<?xf32>
}

// CHECK-LABEL: @softmax_on_memrefs
// CHECK:         arith.maxnumf
// CHECK:         math.exp
// CHECK:         arith.addf
// CHECK:         arith.divf
// CHECK:         materialize_in_destination %{{.*}} in writable
func.func @softmax_on_memrefs(%in: memref<4x?xf32>, %out: memref<4x?xf32>) {
  linalg.softmax dimension(1) ins(%in : memref<4x?xf32>) outs(%out : memref<4x?xf32>)
  return
}

// CHECK-LABEL: @pack_and_unpack
// CHECK:         tensor.expand_shape
// CHECK:         linalg.transpose
// CHECK:         linalg.transpose
// CHECK:         tensor.collapse_shape
func.func @pack_and_unpack(%x: tensor<8x6xf32>, %tiles: tensor<2x6x4xf32>) -> tensor<8x6xf32> {
  %packed = linalg.pack %x inner_dims_pos = [0] inner_tiles = [4] into %tiles : tensor<8x6xf32> -> tensor<2x6x4xf32>
  %y = linalg.unpack %packed inner_dims_pos = [0] inner_tiles = [4] into %x : tensor<2x6x4xf32> -> tensor<8x6xf32>
  return %y : tensor<8x6xf32>
}
