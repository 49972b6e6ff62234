// RUN: tpal-opt %s --tpal-annotate --split-input-file --verify-diagnostics \
// RUN:   | FileCheck %s

// CHECK-LABEL: @policies
// CHECK:      scf.parallel
// CHECK-NEXT:   tpal.prppt
// CHECK:        tpal.jtppt assoc_comm
// CHECK:          arith.addf %{{[^ ]*}}, %{{[^ ]*}} : f32
// CHECK:        tpal.jtppt assoc_comm
// CHECK:          arith.addi %{{[^ ]*}}, %{{[^ ]*}} : i64
// CHECK:        tpal.jtppt assoc %
// CHECK:      {tpal.order = array<i64: 1, 32, 32>}
func.func @policies(%n: index, %f: f32, %x: i64) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r:3 = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%f, %x, %x) -> (f32, i64, i64) {
    scf.reduce(%f, %x, %x : f32, i64, i64) {
    ^bb0(%a: f32, %b: f32):
      %s = arith.addf %a, %b : f32
      scf.reduce.return %s : f32
    }, {
    ^bb0(%a: i64, %b: i64):
      %s = arith.addi %a, %b overflow<nsw> : i64
      scf.reduce.return %s : i64
    }, {
    ^bb0(%a: i64, %b: i64):
      scf.reduce.return %b : i64
    }
  }
  return
}

// -----

// Of `lhs + f(rhs)`, only the addition may be applied to partial results.
// CHECK-LABEL: @sum_of_squares
// CHECK:     arith.muli %arg1, %arg1
// CHECK:     scf.reduce(
// CHECK:       tpal.jtppt assoc_comm
// CHECK-NOT:     arith.muli
// CHECK:         arith.addi
func.func @sum_of_squares(%n: index, %x: i64) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%x) -> i64 {
    scf.reduce(%x : i64) {
    ^bb0(%a: i64, %b: i64):
      %square = arith.muli %b, %b : i64
      %s = arith.addi %a, %square : i64
      scf.reduce.return %s : i64
    }
  }
  return
}

// -----

// CHECK-LABEL: @already_annotated
// CHECK:     tpal.prppt
// CHECK-NOT: tpal.prppt
// CHECK:     tpal.jtppt
// CHECK-NOT: tpal.jtppt
func.func @already_annotated(%n: index, %x: i64) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%x) -> i64 {
    tpal.prppt
    scf.reduce(%x : i64) {
    ^bb0(%a: i64, %b: i64):
      %merged = tpal.jtppt assoc_comm %a, %b : i64 {
      ^bb0(%lhs: i64, %rhs: i64):
        %s = arith.addi %lhs, %rhs : i64
        tpal.yield %s : i64
      }
      scf.reduce.return %merged : i64
    }
  }
  return
}

// -----

// CHECK-LABEL: @captures
// CHECK-NOT: tpal.
func.func @captures(%n: index, %in: memref<?xi64>, %x: i64) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // expected-remark @below {{loop stays serial: its combiner uses a value of the iteration}}
  %r = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%x) -> i64 {
    // expected-note @below {{the value is defined here}}
    %weight = memref.load %in[%i] : memref<?xi64>
    scf.reduce(%x : i64) {
    ^bb0(%a: i64, %b: i64):
      %scaled = arith.muli %a, %weight : i64
      %s = arith.addi %scaled, %b : i64
      scf.reduce.return %s : i64
    }
  }
  return
}

// -----

func.func private @external() -> i1

// CHECK-LABEL: @reached
// CHECK:      scf.for
// CHECK-NEXT:   tpal.prppt
// CHECK:      ^bb1:
// CHECK-NEXT:   tpal.prppt
// CHECK-NEXT:   call @external
// CHECK-NEXT:   tpal.prppt
// CHECK-NEXT:   cf.cond_br
func.func @reached(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {}
  cf.br ^again
^again:
  %more = call @external() : () -> i1
  cf.cond_br %more, ^again, ^done
^done:
  return
}

// Serial code gets points only where a parallel loop can reach it.
// CHECK-LABEL: @root
// CHECK-NOT:  tpal.prppt
// CHECK:      scf.parallel
// CHECK-NEXT:   tpal.prppt
func.func @root(%n: index, %step: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %t = %c0 to %n step %c1 {
    scf.parallel (%i) = (%c0) to (%n) step (%step) {
      func.call @reached(%i) : (index) -> ()
    }
  }
  return
}
