// RUN: tpal-opt %s --tpal-lower-vectors | FileCheck %s --implicit-check-not=alloca

// CHECK-LABEL: @masked_transfer
// CHECK-NOT:     vector.mask
// CHECK-COUNT-2: vector.transfer_read {{.*}} vector<8xf32>
func.func @masked_transfer(%m: memref<?x?xf32>, %i: index, %pad: f32, %mask: vector<2x8xi1>) -> vector<2x8xf32> {
  %v = vector.mask %mask { vector.transfer_read %m[%i, %i], %pad : memref<?x?xf32>, vector<2x8xf32> } : vector<2x8xi1> -> vector<2x8xf32>
  return %v : vector<2x8xf32>
}

// CHECK-LABEL: @multi_reduction
// CHECK-COUNT-2: vector.reduction <add>
func.func @multi_reduction(%v: vector<2x8xf32>, %init: vector<2xf32>) -> vector<2xf32> {
  %sums = vector.multi_reduction <add>, %v, %init [1] : vector<2x8xf32> to vector<2xf32>
  return %sums : vector<2xf32>
}
