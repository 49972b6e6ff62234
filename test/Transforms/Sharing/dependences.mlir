// RUN: tpal-opt %s --tpal-parallelize --verify-diagnostics \
// RUN:   | FileCheck %s --implicit-check-not=scf.parallel --implicit-check-not=tpal.

// What stays in order, and what the remark says.

!v = memref<?xi64>

// CHECK-LABEL: @shift
func.func @shift(%a: !v) {
  %c1 = arith.constant 1 : index
  %n = arith.constant 100 : index
  // expected-remark @below {{the 'memref.store' at 19:5 may write what the 'memref.load' at 17:10 reads in another iteration}}
  scf.for %i = %c1 to %n step %c1 {
    tpal.wanted
    %left = arith.subi %i, %c1 : index
    // expected-note @below {{this may read it}}
    %x = memref.load %a[%left] : !v
    // expected-note @below {{this may write it}}
    memref.store %x, %a[%i] : !v
  }
  return
}

// CHECK-LABEL: @scatter
func.func @scatter(%a: !v, %keys: memref<?xindex>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // expected-remark @below {{may write the same element in another iteration}}
  scf.for %i = %c0 to %n step %c1 {
    tpal.wanted
    %k = memref.load %keys[%i] : memref<?xindex>
    %x = arith.index_cast %i : index to i64
    // expected-note @below {{this may write it}}
    memref.store %x, %a[%k] : !v
  }
  return
}

// CHECK-LABEL: @recurrence
func.func @recurrence(%x: i64, %n: index) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // expected-remark @below {{each iteration needs a value that the last one yields}}
  %last = scf.for %i = %c0 to %n step %c1 iter_args(%y = %x) -> i64 {
    tpal.wanted
    %square = arith.muli %y, %y : i64
    // expected-note @below {{the value is made here}}
    %next = arith.addi %square, %x : i64
    scf.yield %next : i64
  }
  return %last : i64
}

// CHECK-LABEL: @output
func.func @output(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // expected-remark @below {{may have effects whose order matters}}
  scf.for %i = %c0 to %n step %c1 {
    tpal.wanted
    // expected-note @below {{this may write it}}
    vector.print %i : index
  }
  return
}

func.func private @set_first(%a: !v, %x: i64) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  // expected-note @below {{this may write it}}
  memref.store %x, %a[%c0] : !v
  return
}

// CHECK-LABEL: @branches
func.func @branches(%a: !v, %x: i64) -> i64 {
  %c0 = arith.constant 0 : index
  // expected-remark @below {{reads in another branch}}
  %first = tpal.par -> (i64) {
    tpal.wanted
    func.call @set_first(%a, %x) : (!v, i64) -> ()
  }, {
    // expected-note @below {{this may read it}}
    %y = memref.load %a[%c0] : !v
    tpal.yield %y : i64
  }
  return %first : i64
}

// The inner loop writes its own buffer first, and then the shared one.
// CHECK-LABEL: @carried_memref
func.func @carried_memref(%a: memref<i64>, %x: i64, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // expected-remark @below {{may write the same element in another iteration}}
  scf.for %i = %c0 to %n step %c1 {
    tpal.wanted
    %own = memref.alloca() : memref<i64>
    %y = arith.index_cast %i : index to i64
    scf.for %j = %c0 to %n step %c1 iter_args(%target = %own, %other = %own) -> (memref<i64>, memref<i64>) {
      // expected-note @below {{this may write it}}
      memref.store %y, %target[] : memref<i64>
      scf.yield %a, %other : memref<i64>, memref<i64>
    }
  }
  return
}
