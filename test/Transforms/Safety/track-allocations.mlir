// RUN: tpal-opt %s --tpal-track-allocations | FileCheck %s

func.func private @keep(memref<?xi8>)
func.func private @look(memref<?xi8> {bufferization.access = "read"})

func.func private @make(%n: index) -> memref<?xi8> {
  // The caller stores it.
  // CHECK: memref.alloc(%arg0) :
  %new = memref.alloc(%n) : memref<?xi8>
  return %new : memref<?xi8>
}

func.func @each(%n: index, %cell: memref<memref<?xi8>>) -> memref<?xi8> {
  %stored = call @make(%n) : (index) -> memref<?xi8>
  memref.store %stored, %cell[] : memref<memref<?xi8>>

  // CHECK: memref.alloc(%arg0) :
  %given = memref.alloc(%n) : memref<?xi8>
  call @keep(%given) : (memref<?xi8>) -> ()

  // CHECK: memref.alloc(%arg0) {tpal.tracked}
  %lent = memref.alloc(%n) : memref<?xi8>
  call @keep(%lent) : (memref<?xi8>) -> ()
  memref.dealloc %lent : memref<?xi8>

  // CHECK: memref.alloc(%arg0) {tpal.tracked}
  %shown = memref.alloc(%n) : memref<?xi8>
  call @look(%shown) : (memref<?xi8>) -> ()
  return %shown : memref<?xi8>
}
