// RUN: tpal-opt %s --tpal-privatize-atomics | FileCheck %s --implicit-check-not=tpal.update

// CHECK-LABEL: @histogram
// CHECK:         tpal.overlap
// CHECK:         %[[OWN:.*]] = memref.alloc
// CHECK:         tpal.update %{{.*}}, %[[OWN]]{{.*}} by arith.addi
// CHECK:         memref.atomic_rmw addi
// CHECK:         memref.dealloc %[[OWN]]
// CHECK:       } else {
// CHECK:         memref.atomic_rmw addi
func.func @histogram(%x: i64, %keys: memref<?xindex>, %a: memref<?xi64>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %k = memref.load %keys[%i] : memref<?xindex>
    %unused = memref.atomic_rmw addi %x, %a[%k] : (i64, memref<?xi64>) -> i64
  }
  return
}

// CHECK-LABEL: @result_is_used
func.func @result_is_used(%x: i64, %counter: memref<i64>, %a: memref<?xi64>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %ticket = memref.atomic_rmw addi %x, %counter[] : (i64, memref<i64>) -> i64
    memref.store %ticket, %a[%i] : memref<?xi64>
  }
  return
}

// CHECK-LABEL: @observed
func.func @observed(%x: i64, %best: memref<i64>, %a: memref<?xi64>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %unused = memref.atomic_rmw maxs %x, %best[] : (i64, memref<i64>) -> i64
    %seen = memref.load %best[] : memref<i64>
    memref.store %seen, %a[%i] : memref<?xi64>
  }
  return
}

// CHECK-LABEL: @too_short
func.func @too_short(%x: i64, %a: memref<100000xi64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 100 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %unused = memref.atomic_rmw addi %x, %a[%c0] : (i64, memref<100000xi64>) -> i64
  }
  return
}
