// RUN: tpal-opt %s --tpal-pipeline | FileCheck %s --implicit-check-not=nuw
// RUN: mlir-opt %s --finalize-memref-to-llvm | FileCheck %s --check-prefix=FAULT

// The offset is negative, so with `nuw` the address is poison.
// CHECK: llvm.getelementptr inbounds %
// FAULT: llvm.getelementptr inbounds|nuw

func.func @get(%reversed: memref<?xf32, strided<[-1], offset: ?>>, %i: index) -> f32 {
  %x = memref.load %reversed[%i] : memref<?xf32, strided<[-1], offset: ?>>
  return %x : f32
}
