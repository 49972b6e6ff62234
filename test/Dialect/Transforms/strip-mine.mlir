// RUN: tpal-opt %s --tpal-strip-mine="max-strip=8 strip-effort=4096" --cse \
// RUN:   --verify-diagnostics | FileCheck %s
// RUN: not tpal-opt %s --tpal-strip-mine=strip-effort=0 2>&1 \
// RUN:   | FileCheck %s --check-prefix=OPTION

// OPTION: error: strip-effort must be from 1 to {{[0-9]+}}

// CHECK-LABEL: @dynamic
// CHECK:      scf.if
// CHECK-NEXT:   scf.parallel {{.*}} to (%arg0)
// CHECK-NOT:      tpal.prppt
// CHECK:      } else {
// CHECK:        %[[WHOLE:.*]] = arith.divui %{{.*}}, %c8
// CHECK:        %[[STRIPS:.*]] = arith.addi %[[WHOLE]],
// CHECK:        scf.parallel {{.*}} to (%[[STRIPS]])
// CHECK-NEXT:     tpal.prppt
// CHECK:          %[[PARTIAL:.*]] = scf.for
// CHECK-NOT:        tpal.prppt
// CHECK:            tpal.jtppt
// CHECK:          scf.reduce(%[[PARTIAL]] : i64)
func.func @dynamic(%n: index, %in: memref<?xi64>) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k0 = arith.constant 0 : i64
  // expected-remark @below {{loop is promotable, with a point per strip of 8 iterations}}
  %r = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%k0) -> i64 {
    tpal.prppt
    %x = memref.load %in[%i] : memref<?xi64>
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
  return %r : i64
}

// A strip takes two whole rows, and no short copy is needed.
// CHECK-LABEL: @short_rows
// CHECK-NOT:  scf.if
// CHECK:      scf.parallel (%{{[^,]*}}) = (%c0) to (%c50)
// CHECK-NEXT:   tpal.prppt
// CHECK:        scf.for
// CHECK-NEXT:     scf.for %{{.*}} = %c0 to %c4
func.func @short_rows(%out: memref<100x4xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c100 = arith.constant 100 : index
  // expected-remark @below {{a point per strip of 8 iterations}}
  scf.parallel (%i, %j) = (%c0, %c0) to (%c100, %c4) step (%c1, %c1) {
    tpal.prppt
    memref.store %i, %out[%i, %j] : memref<100x4xindex>
  }
  return
}

// CHECK-LABEL: @tiny
// CHECK-NOT: tpal.prppt
func.func @tiny(%out: memref<8xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  // expected-remark @below {{loop runs serially: it is never longer than one strip}}
  scf.parallel (%i) = (%c0) to (%c8) step (%c1) {
    tpal.prppt
    memref.store %i, %out[%i] : memref<8xindex>
  }
  return
}

func.func private @external()

// CHECK-LABEL: @unknown_effort
// CHECK:      scf.parallel {{.*}} to (%arg0)
// CHECK-NEXT:   tpal.prppt
// CHECK-NEXT:   call @external
func.func @unknown_effort(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // expected-remark @below {{loop is promotable, with a point in every iteration}}
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    tpal.prppt
    func.call @external() : () -> ()
  }
  return
}

// The effort of an iteration depends on a bound that is known on entry.
// CHECK-LABEL: @effort_on_entry
// CHECK:      arith.divui %c4096, %
// CHECK:      } else {
// CHECK:        scf.parallel
// CHECK-NEXT:     tpal.prppt
func.func @effort_on_entry(%n: index, %m: index, %out: memref<?x?xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // expected-remark @below {{a point per strip of a run-time number of iterations}}
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    tpal.prppt
    scf.for %j = %c0 to %m step %c1 {
      memref.store %i, %out[%i, %j] : memref<?x?xindex>
    }
  }
  return
}

// CHECK-LABEL: @serial_loop
// CHECK:      scf.for unsigned %{{.*}} = %c0 to %c1000 step %c8
// CHECK-NEXT:   tpal.prppt
// CHECK:        scf.for
// CHECK-NEXT:     memref.store
func.func @serial_loop(%out: memref<1000xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c1000 = arith.constant 1000 : index
  scf.for %i = %c0 to %c1000 step %c1 {
    tpal.prppt
    memref.store %i, %out[%i] : memref<1000xindex>
  }
  return
}
