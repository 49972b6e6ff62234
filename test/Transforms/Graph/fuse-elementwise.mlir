// RUN: tpal-opt %s --tpal-fuse-elementwise | FileCheck %s

!vector = tensor<8xf32>
!matrix = tensor<8x8xf32>

// CHECK-LABEL: @into_reduction
// CHECK:         linalg.generic
// CHECK-NEXT:    ^bb0
// CHECK-NEXT:      math.exp
// CHECK-NEXT:      arith.mulf
// CHECK-NEXT:      arith.addf
// CHECK-NOT:     linalg.generic
func.func @into_reduction(%x: !vector, %init: tensor<f32>) -> tensor<f32> {
  %empty = tensor.empty() : !vector
  %exp = linalg.exp ins(%x : !vector) outs(%empty : !vector) -> !vector
  %square = linalg.mul ins(%exp, %exp : !vector, !vector) outs(%empty : !vector) -> !vector
  %sum = linalg.reduce { arith.addf } ins(%square : !vector) outs(%init : tensor<f32>) dimensions = [0]
  return %sum : tensor<f32>
}

// CHECK-LABEL: @keeps_destination
// CHECK-SAME:    %[[X:.*]]: tensor<8xf32>, %[[OUT:.*]]: tensor<8xf32>)
// CHECK-NEXT:    linalg.generic {{.*}} ins(%[[X]] : tensor<8xf32>) outs(%[[OUT]] :
// CHECK-NOT:     linalg.generic
func.func @keeps_destination(%x: !vector, %out: !vector) -> !vector {
  %exp = linalg.exp ins(%x : !vector) outs(%out : !vector) -> !vector
  %abs = linalg.abs ins(%exp : !vector) outs(%exp : !vector) -> !vector
  return %abs : !vector
}

// CHECK-LABEL: @read_many_times
// CHECK-COUNT-2: linalg.generic
func.func @read_many_times(%a: !matrix, %x: !vector, %y: !vector) -> !vector {
  %exp = linalg.exp ins(%x : !vector) outs(%x : !vector) -> !vector
  %product = linalg.matvec ins(%a, %exp : !matrix, !vector) outs(%y : !vector) -> !vector
  return %product : !vector
}

// CHECK-LABEL: @read_in_loop
// CHECK:         math.exp
// CHECK:         scf.for
// CHECK-NOT:       math.exp
// CHECK:         return
func.func @read_in_loop(%x: !vector, %y: !vector, %first: index, %n: index) -> !vector {
  %exp = linalg.exp ins(%x : !vector) outs(%x : !vector) -> !vector
  %result = scf.for %i = %first to %n step %n iter_args(%acc = %y) -> !vector {
    %sum = linalg.add ins(%acc, %exp : !vector, !vector) outs(%acc : !vector) -> !vector
    scf.yield %sum : !vector
  }
  return %result : !vector
}

// CHECK-LABEL: @reads_memory
// CHECK:         memref.load
// CHECK:         memref.store
// CHECK:         math.absf
func.func @reads_memory(%x: !vector, %cell: memref<f32>, %new: f32) -> !vector {
  %old = linalg.map outs(%x : !vector) (%unused: f32) {
    %value = memref.load %cell[] : memref<f32>
    linalg.yield %value : f32
  }
  memref.store %new, %cell[] : memref<f32>
  %abs = linalg.abs ins(%old : !vector) outs(%x : !vector) -> !vector
  return %abs : !vector
}

// CHECK-LABEL: @source_is_freed
// CHECK:         math.exp
// CHECK:         memref.dealloc
// CHECK:         math.absf
func.func @source_is_freed(%buffer: memref<8xf32>, %out: !vector) -> !vector {
  %x = bufferization.to_tensor %buffer restrict : memref<8xf32> to !vector
  %exp = linalg.exp ins(%x : !vector) outs(%out : !vector) -> !vector
  memref.dealloc %buffer : memref<8xf32>
  %abs = linalg.abs ins(%exp : !vector) outs(%out : !vector) -> !vector
  return %abs : !vector
}
