// RUN: tpal-opt %s --tpal-parallelize --verify-diagnostics | FileCheck %s

// CHECK-LABEL: func.func @checked_sum
// CHECK: scf.parallel {{.*}} -> i128
// CHECK: tpal.check %{{.*}}, "overflow: sum"
func.func @checked_sum(%x: memref<?xi64>, %n: index, %start: i64) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%s = %start) -> i64 {
    tpal.wanted
    %v = memref.load %x[%i] : memref<?xi64>
    %fits = tpal.fits add %s, %v : i64
    tpal.check %fits, "overflow: sum"
    %next = arith.addi %s, %v : i64
    scf.yield %next : i64
  }
  return %sum : i64
}

// CHECK-LABEL: func.func @sticky_flag
// CHECK: scf.parallel {{.*}} -> i1
// CHECK: scf.reduce
// CHECK: arith.ori
func.func @sticky_flag(%x: memref<?xi1>, %n: index, %start: i1) -> i1 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %true = arith.constant true
  %found = scf.for %i = %c0 to %n step %c1 iter_args(%flag = %start) -> i1 {
    tpal.wanted
    %v = memref.load %x[%i] : memref<?xi1>
    %is_clear = arith.xori %flag, %true : i1
    %stays_clear = arith.andi %is_clear, %v : i1
    %next = arith.xori %stays_clear, %true : i1
    scf.yield %next : i1
  }
  return %found : i1
}

// CHECK-LABEL: func.func @flag_that_flips
// CHECK-NOT: scf.parallel
func.func @flag_that_flips(%x: memref<?xi1>, %n: index, %start: i1) -> i1 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %true = arith.constant true
  // expected-remark @below {{each iteration needs a value that the last one yields}}
  %found = scf.for %i = %c0 to %n step %c1 iter_args(%flag = %start) -> i1 {
    tpal.wanted
    %v = memref.load %x[%i] : memref<?xi1>
    %both = arith.andi %flag, %v : i1
    // expected-note @below {{the value is made here}}
    %next = arith.xori %both, %true : i1
    scf.yield %next : i1
  }
  return %found : i1
}

// CHECK-LABEL: func.func @least_of_each_bin
// CHECK: scf.parallel
// CHECK: tpal.update
// CHECK: arith.minimumf
func.func @least_of_each_bin(%x: memref<?xf64>, %k: memref<?xindex>, %least: memref<?xf64>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    tpal.wanted
    %v = memref.load %x[%i] : memref<?xf64>
    %bin = memref.load %k[%i] : memref<?xindex>
    %old = memref.load %least[%bin] : memref<?xf64>
    %is_less = arith.cmpf olt, %v, %old : f64
    scf.if %is_less {
      memref.store %v, %least[%bin] : memref<?xf64>
    }
  }
  return
}

// CHECK-LABEL: func.func @promised
// CHECK: scf.parallel
// CHECK-NOT: tpal.guard
func.func @promised(%k: memref<?xindex>, %out: memref<?xindex>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    tpal.wanted {independent}
    %at = memref.load %k[%i] : memref<?xindex>
    memref.store %i, %out[%at] : memref<?xindex>
  }
  return
}
