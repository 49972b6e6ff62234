// RUN: tpal-opt %s --tpal-insert-tensor-copies --tpal-bufferize | FileCheck %s

!vector = tensor<8xf32>

// CHECK-LABEL: @private_to_iteration
// CHECK:         scf.parallel
// CHECK:           %[[BUFFER:.*]] = memref.alloc() {{.*}}tpal.temporary
// CHECK-NEXT:      linalg.fill {{.*}} outs(%[[BUFFER]] :
func.func @private_to_iteration(%in: memref<?xf32>, %first: index, %n: index, %step: index) {
  %empty = tensor.empty() : !vector
  scf.parallel (%i) = (%first) to (%n) step (%step) {
    %x = memref.load %in[%i] : memref<?xf32>
    %filled = linalg.fill ins(%x : f32) outs(%empty : !vector) -> !vector
    %y = tensor.extract %filled[%i] : !vector
    memref.store %y, %in[%i] : memref<?xf32>
  }
  return
}

// CHECK-LABEL: @boundary
// CHECK-SAME:    -> (memref<8xf32> {tpal.temporary}, f32, memref<f32>)
// CHECK:         linalg.copy
// CHECK-NOT:     dealloc
// CHECK:         return
func.func @boundary(%t: !vector, %x: f32, %i: index, %own: memref<f32>) -> (!vector, f32, memref<f32>) {
  %new = tensor.insert %x into %t[%i] : !vector
  %old = tensor.extract %t[%i] : !vector
  bufferization.dealloc_tensor %t : !vector
  return %new, %old, %own : !vector, f32, memref<f32>
}

func.func private @printMemrefF32(tensor<*xf32>)

// CHECK-LABEL: @print_constant
// CHECK-NEXT:    memref.get_global
// CHECK-NEXT:    memref.cast
// CHECK-NEXT:    call @printMemrefF32
func.func @print_constant() {
  %ones = arith.constant dense<1.0> : !vector
  %unranked = tensor.cast %ones : !vector to tensor<*xf32>
  call @printMemrefF32(%unranked) : (tensor<*xf32>) -> ()
  return
}
