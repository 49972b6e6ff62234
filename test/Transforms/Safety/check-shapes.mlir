// RUN: tpal-opt %s --tpal-check-shapes --cse --tpal-canonicalize \
// RUN:   | FileCheck %s --implicit-check-not=tpal.check

// CHECK-LABEL: @product
// CHECK:         tpal.check %{{.*}}, "wrong shape: 'linalg.matvec' cannot take operands of the shapes [4, {}], [{}], [4]"
// CHECK-NEXT:    linalg.matvec
func.func @product(%a: memref<4x?xf32>, %x: memref<?xf32>, %y: memref<4xf32>) {
  linalg.matvec ins(%a, %x : memref<4x?xf32>, memref<?xf32>) outs(%y : memref<4xf32>)
  return
}

// CHECK-LABEL: @known
func.func @known(%x: tensor<?xf32>, %y: tensor<4xf32>) -> (tensor<?xf32>, tensor<4xf32>) {
  %same = arith.addf %x, %x : tensor<?xf32>
  %static = arith.addf %y, %y : tensor<4xf32>
  return %same, %static : tensor<?xf32>, tensor<4xf32>
}

// The op would not verify with these sizes, but the program only fails if it gets here.
// CHECK-LABEL: @constants
// CHECK:         tpal.check %false
// CHECK-NEXT:    return
func.func @constants(%x: memref<3xf32>, %y: memref<4xf32>) {
  %from = memref.cast %x : memref<3xf32> to memref<?xf32>
  %to = memref.cast %y : memref<4xf32> to memref<?xf32>
  linalg.copy ins(%from : memref<?xf32>) outs(%to : memref<?xf32>)
  return
}
