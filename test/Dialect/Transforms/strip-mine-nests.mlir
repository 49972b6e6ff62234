// RUN: tpal-opt %s --tpal-strip-mine --cse | FileCheck %s

// The usual path has one point for many rows. Only very long rows have points.
// CHECK-LABEL: @serial_nest
// CHECK:      arith.divui
// CHECK:      llvm.intr.expect
// CHECK-NEXT: scf.if
// CHECK:        scf.for unsigned
// CHECK-NEXT:     tpal.prppt
// CHECK-NOT:      tpal.prppt
// CHECK:      } else {
// CHECK-NEXT:   scf.for
// CHECK-NEXT:     tpal.prppt
// CHECK:          scf.for unsigned
// CHECK-NEXT:       tpal.prppt
func.func @serial_nest(%n: index, %m: index, %out: memref<?x?xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    tpal.prppt
    scf.for %j = %c0 to %m step %c1 {
      tpal.prppt
      memref.store %i, %out[%i, %j] : memref<?x?xindex>
    }
  }
  return
}

// A parallel row can be split in a long nest too.
// CHECK-LABEL: @parallel_rows
// CHECK:      } else {
// CHECK:        scf.for unsigned
// CHECK-NEXT:     tpal.prppt
// CHECK:          } else {
// CHECK:            scf.parallel
// CHECK-NEXT:         tpal.prppt
func.func @parallel_rows(%n: index, %m: index, %out: memref<?x?xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    tpal.prppt
    scf.parallel (%j) = (%c0) to (%m) step (%c1) {
      tpal.prppt
      memref.store %i, %out[%i, %j] : memref<?x?xindex>
    }
  }
  return
}
