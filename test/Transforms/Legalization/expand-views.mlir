// RUN: tpal-opt %s --tpal-expand-views --canonicalize | FileCheck %s

!any = memref<?x?xf64, strided<[?, ?], offset: ?>>

// CHECK-LABEL: func.func @load_reads_the_source
// CHECK-NOT: memref.reinterpret_cast
// CHECK: memref.load %arg0[%arg3]
func.func @load_reads_the_source(%x: memref<4xf64>, %m: index, %i: index, %j: index) -> f64 {
  %c4 = arith.constant 4 : index
  %rows = tpal.broadcast %x to [%m, %c4] : memref<4xf64> to !any
  %v = memref.load %rows[%i, %j] : !any
  return %v : f64
}

// CHECK-LABEL: func.func @view_that_escapes
// CHECK: memref.reinterpret_cast {{.*}} strides: [0, 1]
func.func @view_that_escapes(%x: memref<4xf64>, %m: index) -> !any {
  %c4 = arith.constant 4 : index
  %rows = tpal.broadcast %x to [%m, %c4] : memref<4xf64> to !any
  return %rows : !any
}
