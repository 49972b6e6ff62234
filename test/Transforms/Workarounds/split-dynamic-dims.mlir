// RUN: tpal-opt %s --tpal-split-dynamic-dims --cse | FileCheck %s
// RUN: tpal-run %s | FileCheck %s --check-prefix=RESULT
// RUN: not --crash mlir-opt %s --expand-strided-metadata 2>&1 \
// RUN:   | FileCheck %s --check-prefix=FAULT

// FAULT: Stack dump

!cube = memref<?x2x?xindex, strided<[?, ?, 3], offset: 1>>

// CHECK-LABEL: @split
// CHECK-SAME:    (%[[FLAT:.*]]: memref<{{.*}}>, %[[A:.*]]: index, %[[B:.*]]: index)
// CHECK:         memref.reinterpret_cast %[[FLAT]] to offset: [1], sizes: [%[[A]], 2, %[[B]]], strides: [%{{.*}}, %{{.*}}, 3]
func.func @split(%flat: memref<?xindex, strided<[3], offset: 1>>, %a: index, %b: index) -> !cube {
  %cube = memref.expand_shape %flat [[0, 1, 2]] output_shape [%a, 2, %b]
      : memref<?xindex, strided<[3], offset: 1>> into !cube
  return %cube : !cube
}

// CHECK-LABEL: @one_is_dynamic
// CHECK-NEXT:    memref.expand_shape
func.func @one_is_dynamic(%flat: memref<?xf32>, %rows: index) -> memref<?x4xf32> {
  %matrix = memref.expand_shape %flat [[0, 1]] output_shape [%rows, 4] : memref<?xf32> into memref<?x4xf32>
  return %matrix : memref<?x4xf32>
}

// 1 + 3 * ((2 * 2 + 1) * 5 + 4)
// RESULT: 88
func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %c40 = arith.constant 40 : index
  %numbers = memref.alloca() : memref<120xindex>
  affine.for %i = 0 to 120 {
    affine.store %i, %numbers[%i] : memref<120xindex>
  }
  %flat = memref.subview %numbers[1] [%c40] [3] : memref<120xindex> to memref<?xindex, strided<[3], offset: 1>>
  %cube = call @split(%flat, %c4, %c5) : (memref<?xindex, strided<[3], offset: 1>>, index, index) -> !cube
  %number = memref.load %cube[%c2, %c1, %c4] : !cube
  vector.print %number : index
  return
}
