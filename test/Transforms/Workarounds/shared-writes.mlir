// RUN: tpal-opt %s --tpal-insert-tensor-copies --tpal-bufferize | FileCheck %s
// RUN: mlir-opt %s --one-shot-bufferize=bufferize-function-boundaries \
// RUN:   | FileCheck %s --check-prefix=FAULT

func.func private @fill_and_read(%scratch: tensor<8xindex>, %i: index) -> index {
  %filled = linalg.fill ins(%i : index) outs(%scratch : tensor<8xindex>) -> tensor<8xindex>
  %x = tensor.extract %filled[%i] : tensor<8xindex>
  return %x : index
}

// Each iteration needs a buffer of its own.
// CHECK:      scf.forall
// CHECK-NEXT:   memref.alloc
// FAULT:      scf.forall
// FAULT-NOT:    memref.alloc
// FAULT:        call @fill_and_read
func.func @share(%out: memref<8xindex>) {
  %scratch = tensor.empty() : tensor<8xindex>
  scf.forall (%i) in (8) {
    %x = func.call @fill_and_read(%scratch, %i) : (tensor<8xindex>, index) -> index
    memref.store %x, %out[%i] : memref<8xindex>
  }
  return
}
