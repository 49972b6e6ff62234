// Strip-mining and the conversion follow the descriptor, unless overridden.

// DEFINE: %{strips} = tpal-opt %s --tpal-annotate --tpal-strip-mine
// RUN: %{strips} 2>&1 | FileCheck %s -DSTRIP=64 -DLONG=257
// RUN: %{strips}=serial-effort=16 2>&1 | FileCheck %s -DSTRIP=64 -DLONG=17
// RUN: %{strips}=strip-effort=32 2>&1 | FileCheck %s -DSTRIP=32 -DLONG=33
// RUN: %{strips}="strip-effort=32 serial-effort=512" 2>&1 \
// RUN:   | FileCheck %s -DSTRIP=32 -DLONG=513
// CHECK: a point per strip of [[STRIP]] iterations
// CHECK: arith.cmpi ult, %{{.*}}, %c[[LONG]]
// CHECK: scf.if

// RUN: %{strips}=serial-effort=0 | FileCheck %s --check-prefix=NEVER
// NEVER:     func.func @fill
// NEVER-NOT: scf.if

// RUN: not %{strips}=serial-effort=1073741825 2>&1 | FileCheck %s --check-prefix=BAD
// BAD: error: serial-effort must be from 0 to 1073741824

// The closure grows to what is really forked: a range, the loop's trips and the
// memref. Stock tools would refuse the attribute.
// RUN: tpal-opt %s --tpal-pipeline \
// RUN:   | FileCheck %s --check-prefix=LLVM --implicit-check-not=tpal.descriptor
// RUN: tpal-opt %s --tpal-pipeline=serial=true | not grep tpal
// LLVM: constant @tpal.settings(dense<[{{[0-9]+}}, 64, 3, 0, 5, 300, 1]>
// LLVM: llvm.mlir.addressof @tpal.settings

module attributes {tpal.descriptor = #tpal.descriptor<
    strip_effort = 64, serial_effort = 256, closure_bytes = 8, deque_capacity = 3,
    deque_policy = newest, task_pool = 5, stack_kb = 300, full_stacks = 1>} {
  func.func @fill(%m: memref<?xindex>, %n: index) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    scf.parallel (%i) = (%c0) to (%n) step (%c1) {
      memref.store %i, %m[%i] : memref<?xindex>
    }
    return
  }
}
