// RUN: tpal-opt %s --tpal-guard-overlap | FileCheck %s --implicit-check-not=tpal.overlap

!any = memref<?xf32, strided<[?], offset: ?>>

// CHECK-LABEL: @arguments
// CHECK-SAME:    (%[[X:.*]]: memref<?xf32>, %[[Y:.*]]: memref<?xf32, {{.*}})
// CHECK:         tpal.overlap %[[Y]] :
// CHECK:         tpal.overlap %[[Y]], %[[X]] unless_same
// CHECK:         scf.if
// CHECK:           scf.for
// CHECK:         } else {
// CHECK-NEXT:      linalg.add
func.func @arguments(%x: memref<?xf32>, %y: !any) {
  linalg.add ins(%x, %y : memref<?xf32>, !any) outs(%y : !any)
  return
}

// A product reads each element again after it has written some.
// CHECK-LABEL: @product
// CHECK-COUNT-2: tpal.overlap %arg1, %arg{{[01]}} :
func.func @product(%a: memref<4x4xf32>, %b: memref<4x4xf32>) {
  linalg.matmul ins(%a, %b : memref<4x4xf32>, memref<4x4xf32>) outs(%b : memref<4x4xf32>)
  return
}

// CHECK-LABEL: @fresh
func.func @fresh(%x: memref<4xf32>) -> memref<4xf32> {
  %y = memref.alloc() : memref<4xf32>
  linalg.copy ins(%x : memref<4xf32>) outs(%y : memref<4xf32>)
  return %y : memref<4xf32>
}
