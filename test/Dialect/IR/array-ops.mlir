// RUN: tpal-opt %s --split-input-file --verify-diagnostics | tpal-opt --split-input-file --tpal-simplify-checks --canonicalize | FileCheck %s

!any = memref<?x?xf64, strided<[?, ?], offset: ?>>
!rows = memref<?x?xf64, strided<[?, 1], offset: ?>>

// CHECK-LABEL: func.func @views
// CHECK: tpal.broadcast %{{.*}} to [%{{.*}}, %{{.*}}] : memref<?xf64> to
// CHECK: tpal.reshape %{{.*}} to [%{{.*}}, %{{.*}}] by [%{{.*}}, %{{.*}}] :
func.func @views(%x: memref<?xf64>, %m: index, %n: index) -> (!any, !rows) {
  %c1 = arith.constant 1 : index
  %repeated = tpal.broadcast %x to [%m, %n] : memref<?xf64> to !any
  %matrix = tpal.reshape %x to [%m, %n] by [%n, %c1] : memref<?xf64> to !rows
  return %repeated, %matrix : !any, !rows
}

// CHECK-LABEL: func.func @fits
// CHECK: %[[YES:.*]] = arith.constant true
// CHECK: %[[NO:.*]] = tpal.fits mul
// CHECK: %[[OPEN:.*]] = tpal.fits sub
// CHECK: return %[[YES]], %[[NO]], %[[OPEN]]
func.func @fits(%x: i8) -> (i1, i1, i1) {
  %c16 = arith.constant 16 : i8
  %sum = tpal.fits add %c16, %c16 : i8
  %product = tpal.fits mul %c16, %c16 : i8
  %difference = tpal.fits sub %x, %c16 : i8
  return %sum, %product, %difference : i1, i1, i1
}

// -----

func.func @too_few_sizes(%x: memref<?x?xf64>, %n: index) {
  // expected-error @below {{has fewer sizes than its source has dimensions}}
  %0 = tpal.broadcast %x to [%n] : memref<?x?xf64> to memref<?xf64>
  return
}

// -----

func.func @static_offset(%x: memref<?xf64>, %n: index) {
  // expected-error @below {{must have a dynamic offset}}
  %0 = tpal.reshape %x to [%n] by [%n] : memref<?xf64> to memref<?xf64>
  return
}

// -----

func.func @unlike_halves(%a: i64, %b: f64) {
  // expected-error @below {{needs two tuples with the types of its results}}
  %0 = tpal.fold %a, %b : (i64, f64) -> i64 {
  ^bb0(%lhs: i64, %rhs: f64):
    tpal.yield %lhs : i64
  }
  return
}
