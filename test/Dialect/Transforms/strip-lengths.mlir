// RUN: tpal-opt %s --tpal-annotate --tpal-strip-mine=strip-effort=4096 --verify-diagnostics \
// RUN:   | FileCheck %s

// Twice as many f32 as f64 fit a vector, and a division vectorises too.
func.func @divide(%narrow: memref<?xf32>, %wide: memref<?xf64>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // expected-remark @below {{a point per strip of 2048 iterations}}
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %x = memref.load %narrow[%i] : memref<?xf32>
    %y = arith.divf %x, %x : f32
    %z = arith.divf %y, %x : f32
    memref.store %z, %narrow[%i] : memref<?xf32>
  }
  // expected-remark @below {{a point per strip of 512 iterations}}
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %x = memref.load %wide[%i] : memref<?xf64>
    %y = arith.divf %x, %x : f64
    %z = arith.divf %y, %x : f64
    memref.store %z, %wide[%i] : memref<?xf64>
  }
  return
}

// A bound far past the outer loop's own says nothing of the effort.
func.func @triangles(%m: memref<?x?xindex>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %far = arith.constant 1000000 : index
  // expected-remark @below {{a run-time number of iterations}}
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    scf.for %j = %c0 to %i step %c1 {
      memref.store %j, %m[%i, %j] : memref<?x?xindex>
    }
  }
  // expected-remark @below {{a point in every iteration}}
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %end = arith.addi %i, %far : index
    scf.for %j = %c0 to %end step %c1 {
      memref.store %j, %m[%i, %j] : memref<?x?xindex>
    }
  }
  return
}

// CHECK-LABEL: func @serial_loops
// CHECK-NOT:     tpal.prppt
// CHECK:         scf.for %{{.*}} = %c0 to %c16384
// CHECK-NEXT:      memref.store
// CHECK:         tpal.prppt
func.func @serial_loops(%out: memref<?xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %four_strips = arith.constant 16384 : index
  %more = arith.constant 16385 : index
  scf.for %i = %c0 to %four_strips step %c1 {
    tpal.prppt
    memref.store %i, %out[%i] : memref<?xindex>
  }
  scf.for %i = %c0 to %more step %c1 {
    tpal.prppt
    memref.store %i, %out[%i] : memref<?xindex>
  }
  return
}
