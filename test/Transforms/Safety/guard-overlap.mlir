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

// CHECK-LABEL: @chosen_among_others
func.func @chosen_among_others(%x: memref<4xf32>, %c: i1, %n: index) {
  %c1 = arith.constant 1 : index
  %y = memref.alloc() : memref<4xf32>
  %chosen = scf.for %i = %c1 to %n step %c1 iter_args(%last = %x) -> memref<4xf32> {
    %new = memref.alloc() : memref<4xf32>
    %next = arith.select %c, %new, %last : memref<4xf32>
    scf.yield %next : memref<4xf32>
  }
  linalg.copy ins(%chosen : memref<4xf32>) outs(%y : memref<4xf32>)
  return
}

// CHECK-LABEL: @maybe_chosen
// CHECK: tpal.overlap
func.func @maybe_chosen(%x: memref<4xf32>, %c: i1) {
  %y = memref.alloc() : memref<4xf32>
  %chosen = arith.select %c, %x, %y : memref<4xf32>
  linalg.copy ins(%chosen : memref<4xf32>) outs(%y : memref<4xf32>)
  return
}

func.func private @view(memref<4xf32>) -> memref<4xf32>

// The buffer that comes round was allocated later in the text, but not in time.
// CHECK-LABEL: @chosen_from_the_last_iteration
// CHECK: tpal.overlap
func.func @chosen_from_the_last_iteration(%c: i1, %n: index) {
  %c1 = arith.constant 1 : index
  %first = memref.alloc() : memref<4xf32>
  scf.for %i = %c1 to %n step %c1 iter_args(%last = %first) -> memref<4xf32> {
    %y = func.call @view(%last) : (memref<4xf32>) -> memref<4xf32>
    %new = memref.alloc() : memref<4xf32>
    %chosen = arith.select %c, %new, %last : memref<4xf32>
    linalg.copy ins(%chosen : memref<4xf32>) outs(%y : memref<4xf32>)
    scf.yield %new : memref<4xf32>
  }
  return
}
