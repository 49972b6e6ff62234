// Generated code has no hook for a trace or a profile. The locations are data,
// and the runtime finds them through the pointer that it needs anyway.

// RUN: tpal-compile %s --emit=llvm -o %t.ll
// RUN: FileCheck %s < %t.ll
// RUN: grep -o '^declare .* @tpal_[a-z_]*' %t.ll | sed 's/.*@//' | sort \
// RUN:   | FileCheck %s --check-prefix=CALLS --implicit-check-not=tpal_

// The machine code is the same without them.
// RUN: tpal-compile %s --emit=object -o %t.with.o
// RUN: tpal-opt %s --strip-debuginfo --mlir-print-debuginfo \
// RUN:   | tpal-compile - --emit=object -o %t.without.o
// RUN: llvm-objdump -d %t.with.o | tail -n +3 > %t.with
// RUN: llvm-objdump -d %t.without.o | tail -n +3 | diff - %t.with
// RUN: grep -q 'fill.loop0' %t.with

// CALLS: tpal_beat
// CALLS: tpal_choose_split
// CALLS: tpal_closure_alloc
// CALLS: tpal_fork
// CALLS: tpal_join
// CALLS: tpal_run

// CHECK-DAG: @[[FUNCTION:tpal.name[_0-9]*]] = {{.*}} c"fill\00"
// CHECK-DAG: @[[FILE:tpal.name[_0-9]*]] = {{.*}}off.mlir\00"
func.func @fill(%vector: memref<?xf64>, %n: index, %value: f64) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // CHECK-DAG: @[[SITE:.*site]] = {{.*}} { ptr @fill.loop0.parallel.thunk, ptr @[[FUNCTION]], ptr @[[FILE]], i32 [[@LINE+1]], i32 3, i32 1 }
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    memref.store %value, %vector[%i] : memref<?xf64>
  }
  return
}
// CHECK-DAG: call void @tpal_run(ptr {{.*}}@tpal.settings, ptr {{.*}}@[[SITE]], ptr
// CHECK-DAG: call void @tpal_fork(ptr {{.*}}, ptr {{.*}}@[[SITE]], ptr
