// RUN: tpal-opt %s --tpal-lower-asserts --split-input-file \
// RUN:   --verify-diagnostics | FileCheck %s

// CHECK: llvm.mlir.global {{.*}}"kernel.py:3:7: error: assertion failed: no\00"

// CHECK-LABEL: func private @check(
// CHECK:   scf.if
// CHECK:     llvm.call @tpal_fail
func.func private @check(%ok: i1) {
  cf.assert %ok, "no" loc("kernel.py":3:7)
  return
}

// -----

// CHECK-DAG: llvm.mlir.global {{.*}}"{}.py:3:7: error: \00"
// CHECK-DAG: llvm.mlir.global {{.*}}"{} is odd\00"
// CHECK:     llvm.call @tpal_fail_with({{.*}}) : (!llvm.ptr, !llvm.ptr, i64)
func.func @with_values(%ok: i1, %n: index) {
  tpal.check %ok, "{} is odd"(%n) loc("{}.py":3:7)
  return
}

// -----

// expected-error @below {{'tpal_fail' is the runtime's name}}
func.func private @tpal_fail()
func.func @clash(%ok: i1) {
  cf.assert %ok, "no"
  return
}
