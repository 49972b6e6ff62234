// RUN: tpal-opt %s --tpal-input-pipeline --split-input-file | FileCheck %s

// A tile is updated in place, with no buffer and no copy.
// CHECK-LABEL: @tiled
// CHECK-SAME:    (%[[ARGUMENT:.*]]: memref<64xf32>)
// CHECK-NOT:     memref.alloc
// CHECK-COUNT-2: scf.parallel
// CHECK-NOT:     scf.parallel
// CHECK:         return %[[ARGUMENT]]
func.func @tiled(%x: tensor<64xf32> {bufferization.writable = true}) -> tensor<64xf32> {
  %result = scf.forall (%i) = (0) to (64) step (8) shared_outs(%out = %x) -> tensor<64xf32> {
    %tile = tensor.extract_slice %out[%i] [8] [1] : tensor<64xf32> to tensor<8xf32>
    %exp = linalg.exp ins(%tile : tensor<8xf32>) outs(%tile : tensor<8xf32>) -> tensor<8xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %exp into %out[%i] [8] [1] : tensor<8xf32> into tensor<64xf32>
    }
  }
  return %result : tensor<64xf32>
}

// -----

// CHECK-LABEL: @affine_identities
// CHECK-DAG:     %[[LOWEST:.*]] = arith.constant 0xFF800000 : f32
// CHECK-DAG:     %[[HIGHEST:.*]] = arith.constant 0x7F800000 : f32
// CHECK:         scf.parallel {{.*}} init (%[[LOWEST]], %[[HIGHEST]])
func.func @affine_identities(%in: memref<64xf32>) -> (f32, f32) {
  %max, %min = affine.parallel (%i) = (0) to (64) reduce ("maximumf", "minimumf") -> (f32, f32) {
    %x = affine.load %in[%i] : memref<64xf32>
    affine.yield %x, %x : f32, f32
  }
  return %max, %min : f32, f32
}

// -----

// Sparse storage becomes arguments.
// CHECK-LABEL: @entries
// CHECK-SAME:    memref<?xindex>, %{{.*}}: memref<?xindex>, %{{.*}}: memref<?xf32>, %{{.*}}: !llvm.struct
!sparse = tensor<8xf32, #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>>
func.func @entries(%x: !sparse) -> index {
  %entries = sparse_tensor.number_of_entries %x : !sparse
  return %entries : index
}

// -----

// Code on memrefs keeps its signature, its buffers and its annotations.
// CHECK-LABEL: func.func private @plain
// CHECK-SAME:    (%[[IN:.*]]: memref<8xf32>) -> (memref<8xf32>, memref<8xf32>)
// CHECK-NEXT:    %[[OWN:.*]] = memref.alloc()
// CHECK-NEXT:    tpal.prppt
// CHECK-NEXT:    memref.copy %[[IN]], %[[OWN]]
// CHECK-NEXT:    return %[[IN]], %[[OWN]]
func.func private @plain(%in: memref<8xf32>) -> (memref<8xf32>, memref<8xf32>) {
  %own = memref.alloc() : memref<8xf32>
  tpal.prppt
  memref.copy %in, %own : memref<8xf32> to memref<8xf32>
  return %in, %own : memref<8xf32>, memref<8xf32>
}

func.func @beside_tensors(%x: tensor<8xf32>) -> tensor<8xf32> {
  %y = arith.negf %x : tensor<8xf32>
  return %y : tensor<8xf32>
}
