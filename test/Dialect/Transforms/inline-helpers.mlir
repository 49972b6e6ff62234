// RUN: tpal-opt %s --tpal-inline-helpers | FileCheck %s
// RUN: tpal-opt %s --tpal-inline-helpers --tpal-annotate --tpal-strip-mine \
// RUN:   -o /dev/null 2>&1 | FileCheck %s --check-prefix=STRIP

func.func private @clear_from(%m: memref<?x?xf32>, %i: index, %first: index) {
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %n = memref.dim %m, %c1 : memref<?x?xf32>
  scf.for %j = %first to %n step %c1 {
    memref.store %zero, %m[%i, %j] : memref<?x?xf32>
  }
  return
}

func.func private @clear_above_diagonal(%m: memref<?x?xf32>, %i: index) {
  %c1 = arith.constant 1 : index
  %first = arith.addi %i, %c1 : index
  call @clear_from(%m, %i, %first) : (memref<?x?xf32>, index, index) -> ()
  return
}

// CHECK-LABEL: func @triangle
// CHECK:       %[[N:.*]] = memref.dim
// CHECK:       scf.parallel
// CHECK-NOT:   call
// CHECK:       scf.for %{{.*}} to %[[N]]
// CHECK:       call @clear_above_diagonal
func.func @triangle(%m: memref<?x?xf32>, %rows: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // STRIP: :[[@LINE+1]]:3: remark: {{.*}} a run-time number of iterations
  scf.parallel (%i) = (%c0) to (%rows) step (%c1) {
    func.call @clear_above_diagonal(%m, %i) : (memref<?x?xf32>, index) -> ()
  }
  call @clear_above_diagonal(%m, %c0) : (memref<?x?xf32>, index) -> ()
  return
}

func.func private @external()

func.func private @calls_external() {
  call @external() : () -> ()
  return
}

func.func private @recursive() {
  call @recursive() : () -> ()
  return
}

func.func private @has_alloca() {
  %slot = memref.alloca() : memref<f32>
  return
}

func.func private @kept() attributes {no_inline} {
  return
}

func.func private @kept_by_llvm() attributes {passthrough = ["noinline"]} {
  return
}

// CHECK-LABEL:   func @others
// CHECK-COUNT-5: call
func.func @others(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    func.call @calls_external() : () -> ()
    func.call @recursive() : () -> ()
    func.call @has_alloca() : () -> ()
    func.call @kept() : () -> ()
    func.call @kept_by_llvm() : () -> ()
  }
  return
}
