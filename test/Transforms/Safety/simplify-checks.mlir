// RUN: tpal-opt %s --tpal-simplify-checks --canonicalize | FileCheck %s

// CHECK-LABEL: func.func @bounded_by_its_loop
// CHECK-NOT: {{tpal.check|arith.select}}
func.func @bounded_by_its_loop(%x: memref<?xf64>, %v: f64) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c0 : memref<?xf64>
  scf.for %i = %c0 to %n step %c1 {
    %is_negative = arith.cmpi slt, %i, %c0 : index
    %wrapped = arith.addi %i, %n : index
    %j = arith.select %is_negative, %wrapped, %i : index
    %holds = arith.cmpi ult, %i, %n : index
    tpal.check %holds, "index out of bounds: x"
    memref.store %v, %x[%j] : memref<?xf64>
  }
  return
}

// CHECK-LABEL: func.func @linalg_writes
// CHECK: memref.load
// CHECK: linalg.fill
// CHECK: memref.load
func.func @linalg_writes(%x: memref<f64>, %v: f64) -> (f64, f64) {
  %before = memref.load %x[] : memref<f64>
  linalg.fill ins(%v : f64) outs(%x : memref<f64>)
  %after = memref.load %x[] : memref<f64>
  return %before, %after : f64, f64
}

// The second check repeats the first once its load has gone. The third follows a store.
// CHECK-LABEL: func.func @repeats
// CHECK:     tpal.check %{{.*}}, "first"
// CHECK-NOT: "second"
// CHECK:     tpal.check %{{.*}}, "third"
func.func @repeats(%k: memref<index>, %n: index) {
  %a = memref.load %k[] : memref<index>
  %first = arith.cmpi ult, %a, %n : index
  tpal.check %first, "first"
  %b = memref.load %k[] : memref<index>
  %second = arith.cmpi ult, %b, %n : index
  tpal.check %second, "second"
  memref.store %n, %k[] : memref<index>
  %c = memref.load %k[] : memref<index>
  %third = arith.cmpi ult, %c, %n : index
  tpal.check %third, "third"
  return
}
