// RUN: tpal-opt %s --tpal-lower-atomics | FileCheck %s

// CHECK-LABEL: @minimum
// CHECK:      %[[SEEN:.*]] = llvm.load {{.*}} atomic acquire
// CHECK-NEXT: %[[NEW:.*]] = arith.minsi %[[SEEN]]
// CHECK-NEXT: %[[SAME:.*]] = arith.cmpi eq, %[[SEEN]], %[[NEW]]
// CHECK-NEXT: scf.if %[[SAME]]
// CHECK-NEXT:   scf.yield %[[SEEN]]
// CHECK-NEXT: } else {
// CHECK-NEXT:   memref.atomic_rmw mins
func.func @minimum(%m: memref<?xi32>, %i: index, %x: i32) -> i32 {
  %old = memref.atomic_rmw mins %x, %m[%i] : (i32, memref<?xi32>) -> i32
  return %old : i32
}

// CHECK-LABEL: @load
// CHECK:      llvm.load {{.*}} atomic acquire
// CHECK-NEXT: %[[ALWAYS:.*]] = arith.constant true
// CHECK-NEXT: scf.if %[[ALWAYS]]
func.func @load(%m: memref<i64>) -> i64 {
  %old = memref.generic_atomic_rmw %m[] : memref<i64> {
  ^bb0(%current: i64):
    memref.atomic_yield %current : i64
  }
  return %old : i64
}

// CHECK-LABEL: @store_and_exchange
// CHECK:      llvm.store {{.*}} atomic release
// CHECK-NEXT: memref.atomic_rmw assign
// CHECK-NEXT: memref.atomic_rmw addf
func.func @store_and_exchange(%m: memref<f32>, %x: f32) -> f32 {
  %unused = memref.atomic_rmw assign %x, %m[] : (f32, memref<f32>) -> f32
  %old = memref.atomic_rmw assign %x, %m[] : (f32, memref<f32>) -> f32
  %sum = memref.atomic_rmw addf %x, %m[] : (f32, memref<f32>) -> f32
  return %old : f32
}

// CHECK-LABEL: @hint
// CHECK:      llvm.load {{.*}} atomic monotonic
// CHECK-NEXT: memref.load
func.func @hint(%m: memref<i64>) -> (i64, i64) {
  %hint = memref.load %m[] {tpal.hint} : memref<i64>
  %plain = memref.load %m[] : memref<i64>
  return %hint, %plain : i64, i64
}
