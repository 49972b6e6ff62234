// RUN: tpal-opt %s --tpal-declare-independent | FileCheck %s
// RUN: tpal-compile %s --emit=llvm --mcpu=x86-64-v3 -o - \
// RUN:   | FileCheck %s --check-prefix=LLVM --implicit-check-not=alias.scope
// RUN: tpal-compile %s --emit=llvm --mcpu=x86-64-v3 --serial -o - \
// RUN:   | FileCheck %s --check-prefix=LLVM --implicit-check-not=alias.scope
// REQUIRES: rollforward

// A check for overlap would leave alias scopes on the vectorised accesses.
// LLVM: store <8 x float> {{.*}} !llvm.access.group

// CHECK-LABEL: func @negate
// CHECK:       scf.for
// CHECK:       scf.for
// CHECK:       } {loop_annotation = #{{.*}}}
// CHECK-NEXT:  }{{$}}
func.func @negate(%from: memref<?x?xf32>, %to: memref<?x?xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i, %j) = (%c0, %c0) to (%n, %n) step (%c1, %c1) {
    %x = memref.load %from[%i, %j] : memref<?x?xf32>
    %y = arith.negf %x : f32
    memref.store %y, %to[%i, %j] : memref<?x?xf32>
  }
  return
}

// Once they run in turn, the iterations share the alloca.
// CHECK-LABEL: func private @with_alloca
// CHECK:       scf.parallel
func.func private @with_alloca(%to: memref<?xindex>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %slots = memref.alloca() : memref<2xindex>
    %k = arith.andi %i, %c1 : index
    memref.store %i, %slots[%k] : memref<2xindex>
    %x = memref.load %slots[%k] : memref<2xindex>
    memref.store %x, %to[%i] : memref<?xindex>
  }
  return
}

// CHECK-LABEL: func private @with_atomic
// CHECK:       scf.parallel
func.func private @with_atomic(%next: memref<i64>, %to: memref<?xi64>,
                               %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i64
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %x = memref.atomic_rmw addi %one, %next[] : (i64, memref<i64>) -> i64
    memref.store %x, %to[%i] : memref<?xi64>
  }
  return
}

// CHECK-LABEL: func private @with_stores_in_combiner
// CHECK:       scf.parallel
func.func private @with_stores_in_combiner(%init: memref<i64>,
                                           %each: memref<i64>, %n: index)
    -> memref<i64> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %all = scf.parallel (%i) = (%c0) to (%n) step (%c1)
      init (%init) -> memref<i64> {
    scf.reduce(%each : memref<i64>) {
    ^bb0(%lhs: memref<i64>, %rhs: memref<i64>):
      %x = memref.load %rhs[] : memref<i64>
      memref.store %x, %lhs[] : memref<i64>
      scf.reduce.return %lhs : memref<i64>
    }
  }
  return %all : memref<i64>
}
