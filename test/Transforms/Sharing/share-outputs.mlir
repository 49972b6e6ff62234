// RUN: tpal-opt %s --tpal-share-outputs --verify-diagnostics --canonicalize \
// RUN:   | FileCheck %s --implicit-check-not=tpal.update --implicit-check-not=tpal.scan \
// RUN:       --implicit-check-not=tpal.view --implicit-check-not=tpal.guard

// CHECK-LABEL: @serial
// CHECK-NEXT:    memref.load
// CHECK-NEXT:    arith.addi
// CHECK-NEXT:    memref.store
func.func @serial(%x: i64, %sum: memref<i64>) {
  tpal.update %x, %sum[] : memref<i64> by arith.addi
  return
}

// Each iteration has an element of its own, and needs no view.
// CHECK-LABEL: @own_element
func.func @own_element(%x: i64, %a: memref<?xi64>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    tpal.update %x, %a[%i] : memref<?xi64> by arith.addi
  }
  return
}

// CHECK-LABEL: @small_array
// CHECK:         %[[OWN:.*]] = tpal.view
// CHECK:           memref.alloc
// CHECK:         merge
// CHECK:           memref.dealloc
// CHECK:         memref.load %[[OWN]]
// CHECK-NEXT:    arith.addi
// CHECK-NEXT:    memref.store %{{.*}}, %[[OWN]]
func.func @small_array(%x: i64, %keys: memref<?xindex>, %a: memref<256xi64>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %k = memref.load %keys[%i] : memref<?xindex>
    tpal.update %x, %a[%k] : memref<256xi64> by arith.addi
  }
  return
}

// A view is merged into the parent's view, whatever a cast is folded into.
// CHECK-LABEL: @cast_array
// CHECK:         tpal.view
// CHECK:         merge
// CHECK-NEXT:    ^bb0(%{{.*}}: memref<?xi64>, %[[PARENT:.*]]: memref<?xi64>):
// CHECK:           memref.store %{{.*}}, %[[PARENT]]
// CHECK:         tpal.guard
func.func @cast_array(%x: i64, %a: memref<8xi64>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %any = memref.cast %a : memref<8xi64> to memref<?xi64>
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %k = arith.andi %i, %c7 : index
    tpal.update %x, %any[%k] : memref<?xi64> by arith.addi
  }
  return
}

// A task is made only if its work pays for its view.
// CHECK-LABEL: @large_array
// CHECK-DAG:     tpal.view
// CHECK-DAG:     tpal.guard
func.func @large_array(%x: i64, %keys: memref<?xindex>, %a: memref<?xi64>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %k = memref.load %keys[%i] : memref<?xindex>
    tpal.update %x, %a[%k] : memref<?xi64> by arith.addi
  }
  return
}

// CHECK-LABEL: @branches(
// CHECK:         tpal.view
// CHECK-NEXT:    ^bb0
// CHECK-NEXT:      tpal.log_open
// CHECK:           tpal.log_close
// CHECK:         tpal.guard
// CHECK:         tpal.is_log
// CHECK:           tpal.defer
func.func @branches(%x: i64, %y: i64, %out: memref<?xi64>, %length: memref<index>) {
  tpal.par {
    tpal.append %x to %out at %length[] : memref<?xi64> at memref<index>
  }, {
    tpal.append %y to %out at %length[] : memref<?xi64> at memref<index>
  }
  return
}

// CHECK-LABEL: func.func private @first_pass.scan
// CHECK:         tpal.par
// CHECK:         tpal.stolen
// CHECK-LABEL: func.func @first_pass(
// CHECK:         call @first_pass.scan
func.func @first_pass(%a: memref<?xi64>, %sum: memref<i64>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %x = memref.load %a[%i] : memref<?xi64>
    %before, %after = tpal.scan %x, %sum[] : memref<i64> by arith.addi
    memref.store %after, %a[%i] : memref<?xi64>
  }
  return
}

// CHECK-LABEL: @feedback
// CHECK-NOT:     scf.parallel
// CHECK:         scf.for
func.func @feedback(%x: i64, %sum: memref<i64>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // expected-remark @below {{has values that cannot be computed ahead}}
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %before, %after = tpal.scan %x, %sum[] : memref<i64> by arith.addi
    tpal.update %after, %sum[] : memref<i64> by arith.addi
  }
  return
}
