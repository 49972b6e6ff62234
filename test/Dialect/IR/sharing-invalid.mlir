// RUN: tpal-opt %s --split-input-file --verify-diagnostics

func.func @indices(%x: i64, %a: memref<?xi64>) {
  // expected-error @below {{needs 1 indices, not 0}}
  tpal.update %x, %a[] : memref<?xi64> by arith.addi
  return
}

// -----

func.func @named_combiner(%x: f32, %a: memref<f32>) {
  // expected-error @below {{'arith.addi' op operand #0 must be}}
  tpal.update %x, %a[] : memref<f32> by arith.addi
  return
}

// -----

func.func @signature(%x: i64, %a: memref<i64>) {
  // expected-error @below {{combiner must take ('i64', 'i64') and yield ('i64')}}
  tpal.update %x, %a[] : memref<i64> by {
  ^bb0(%only: i64):
    tpal.yield %only : i64
  }
  return
}

// -----

func.func @identity(%x: i64, %a: memref<i64>) {
  // expected-error @below {{identity must have the type 'i64'}}
  tpal.update %x, %a[] : memref<i64> identity(0 : i32) by arith.addi
  return
}

// -----

func.func @effects(%x: i64, %a: memref<i64>) {
  // expected-error @below {{combiner must have no effects}}
  %before, %after = tpal.scan %x, %a[] : memref<i64> by {
  ^bb0(%earlier: i64, %later: i64):
    // expected-note @below {{this op has some}}
    vector.print %later : i64
    tpal.yield %later : i64
  }
  return
}

// -----

func.func @items(%x: i64, %a: memref<?xi32>, %length: memref<index>) {
  // expected-error @below {{needs one element for each of its outputs}}
  "tpal.append"(%x, %a, %length) <{operandSegmentSizes = array<i32: 1, 1, 1, 0>}>
      : (i64, memref<?xi32>, memref<index>) -> ()
  return
}

// -----

func.func @guard_of_iteration(%n: index) {
  // expected-note @below {{the value is defined here}}
  scf.parallel (%i) = (%n) to (%n) step (%n) {
    // expected-error @below {{cannot use a value of its own iteration or branch}}
    tpal.guard weight %n {
    ^bb0(%work: index):
      %pays = arith.cmpi ult, %i, %work : index
      tpal.yield %pays : i1
    }
  }
  return
}
