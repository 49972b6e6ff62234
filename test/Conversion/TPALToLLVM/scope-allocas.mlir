// RUN: tpal-opt %s --tpal-scope-allocas | FileCheck %s

// CHECK-LABEL: @small
// CHECK-NEXT: memref.alloca
// CHECK-NOT:  llvm.intr.stacksave
func.func @small(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %a = memref.alloca() : memref<4xf32>
  }
  return
}

// CHECK-LABEL: @large_or_dynamic
// CHECK:      scf.for
// CHECK-NEXT:   %[[STACK:.*]] = llvm.intr.stacksave
// CHECK-NEXT:   memref.alloca() : memref<100000xf32>
// CHECK-NEXT:   memref.alloca(%arg0)
// CHECK-NEXT:   llvm.intr.stackrestore %[[STACK]]
func.func @large_or_dynamic(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %a = memref.alloca() : memref<100000xf32>
    %b = memref.alloca(%n) : memref<?xf32>
  }
  return
}

// The descriptor of an unranked memref takes stack space too.
// CHECK-LABEL: @unranked
// CHECK:      llvm.intr.stacksave
// CHECK-NEXT: memref.cast
// CHECK-NEXT: llvm.intr.stackrestore
func.func @unranked(%n: index, %in: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %any = memref.cast %in : memref<?xf32> to memref<*xf32>
  }
  return
}

// CHECK-LABEL: @carried
// CHECK:      scf.for
// CHECK-NEXT:   memref.alloca
// CHECK-NEXT:   scf.yield
func.func @carried(%n: index, %first: memref<f32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %last = scf.for %i = %c0 to %n step %c1 iter_args(%old = %first) -> memref<f32> {
    %new = memref.alloca() : memref<f32>
    scf.yield %new : memref<f32>
  }
  return
}

// The cast's descriptor is on the stack, and outlives its iteration.
// CHECK-LABEL: @carried_beside_another
// CHECK:      scf.for
// CHECK-NEXT:   llvm.intr.stacksave
// CHECK-NEXT:   scf.for
// CHECK-NEXT:     memref.alloca
// CHECK-NEXT:     memref.cast
// CHECK-NEXT:     scf.yield
// CHECK-NEXT:   }
// CHECK-NEXT:   llvm.intr.stackrestore
func.func @carried_beside_another(%n: index, %first: memref<*xf32>, %in: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %last = scf.for %j = %c0 to %n step %c1 iter_args(%old = %first) -> memref<*xf32> {
      %scratch = memref.alloca(%n) : memref<?xf32>
      %new = memref.cast %in : memref<?xf32> to memref<*xf32>
      scf.yield %new : memref<*xf32>
    }
  }
  return
}

// CHECK-LABEL: @scope
// CHECK-NEXT: %[[STACK:.*]] = llvm.intr.stacksave
// CHECK-NEXT: memref.alloca(%arg0)
// CHECK-NEXT: %[[X:.*]] = memref.load
// CHECK-NEXT: llvm.intr.stackrestore %[[STACK]]
// CHECK-NEXT: return %[[X]]
func.func @scope(%n: index, %i: index) -> f32 {
  %r = memref.alloca_scope -> f32 {
    %a = memref.alloca(%n) : memref<?xf32>
    %x = memref.load %a[%i] : memref<?xf32>
    memref.alloca_scope.return %x : f32
  }
  return %r : f32
}
