// RUN: tpal-opt %s --tpal-fuse-temporaries --canonicalize | FileCheck %s

#id = affine_map<(i) -> (i)>
#map = {indexing_maps = [#id, #id], iterator_types = ["parallel"]}

// CHECK-LABEL: func.func @chain
// CHECK:      linalg.generic {{.*}} ins(%arg0 : memref<8xf64>) outs(%arg0
// CHECK-NEXT: ^bb0
// CHECK-NEXT:   math.sqrt
// CHECK-NEXT:   math.exp
// CHECK-NOT:  linalg.{{generic|copy}}
func.func @chain(%x: memref<8xf64>) {
  %t = memref.alloc() : memref<8xf64>
  linalg.generic #map ins(%x : memref<8xf64>) outs(%t : memref<8xf64>) {
  ^bb0(%in: f64, %out: f64):
    %0 = math.sqrt %in : f64
    linalg.yield %0 : f64
  }
  %u = memref.alloc() : memref<8xf64>
  linalg.generic #map ins(%t : memref<8xf64>) outs(%u : memref<8xf64>) {
  ^bb0(%in: f64, %out: f64):
    %0 = math.exp %in : f64
    linalg.yield %0 : f64
  }
  linalg.copy ins(%u : memref<8xf64>) outs(%x : memref<8xf64>)
  return
}

// CHECK-LABEL: func.func @input_is_written_in_between
// CHECK: math.sqrt
// CHECK: memref.store
// CHECK: math.exp
func.func @input_is_written_in_between(%x: memref<8xf64>, %i: index, %v: f64) -> memref<8xf64> {
  %t = memref.alloc() : memref<8xf64>
  linalg.generic #map ins(%x : memref<8xf64>) outs(%t : memref<8xf64>) {
  ^bb0(%in: f64, %out: f64):
    %0 = math.sqrt %in : f64
    linalg.yield %0 : f64
  }
  memref.store %v, %x[%i] : memref<8xf64>
  %u = memref.alloc() : memref<8xf64>
  linalg.generic #map ins(%t : memref<8xf64>) outs(%u : memref<8xf64>) {
  ^bb0(%in: f64, %out: f64):
    %0 = math.exp %in : f64
    linalg.yield %0 : f64
  }
  return %u : memref<8xf64>
}

// CHECK-LABEL: func.func @target_may_overlap
// CHECK: %[[OUT:.*]] = scf.if %[[OVERLAPS:.*]] -> (
// CHECK:   memref.alloc
// CHECK: linalg.generic {{.*}} outs(%[[OUT]]
// CHECK: scf.if %[[OVERLAPS]]
func.func @target_may_overlap(%x: memref<8xf64>, %y: memref<8xf64>) {
  %t = memref.alloc() : memref<8xf64>
  linalg.generic #map ins(%x : memref<8xf64>) outs(%t : memref<8xf64>) {
  ^bb0(%in: f64, %out: f64):
    %0 = math.sqrt %in : f64
    linalg.yield %0 : f64
  }
  linalg.copy ins(%t : memref<8xf64>) outs(%y : memref<8xf64>)
  return
}
