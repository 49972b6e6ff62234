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

// CHECK-LABEL: func private @inner.body(%arg0: i1) -> i1 {
// CHECK:   call @check
// CHECK-LABEL: func @inner(%arg0: i1) -> i1 attributes {llvm.emit_c_interface}
// CHECK:   llvm.mlir.zero
// CHECK:   llvm.call @tpal_try
func.func @inner(%ok: i1) -> i1 attributes {llvm.emit_c_interface} {
  call @check(%ok) : (i1) -> ()
  return %ok : i1
}

// Only the host's call catches.
// CHECK-LABEL: func private @outer.body(
// CHECK:   call @inner.body(
// CHECK-LABEL: func @outer(
// CHECK:   llvm.call @tpal_try
func.func @outer(%ok: i1) {
  %r = call @inner(%ok) : (i1) -> i1
  return
}

// CHECK-LABEL: func @cannot_fail(
// CHECK-NEXT:   return
func.func @cannot_fail() {
  return
}

// -----

func.func private @check(%ok: i1) {
  cf.assert %ok, "no"
  return
}

func.func private @address() -> ((i1) -> ()) {
  %check = func.constant @check : (i1) -> ()
  return %check : (i1) -> ()
}

// CHECK-LABEL: func @indirect(
// CHECK:   llvm.call @tpal_try
func.func @indirect(%callee: (i1) -> (), %ok: i1) {
  call_indirect %callee(%ok) : (i1) -> ()
  return
}

// -----

// expected-error @below {{cannot lower a value of type 'tuple<i1>' to LLVM}}
func.func @unstorable(%ok: i1, %tuple: tuple<i1>) {
  cf.assert %ok, "no"
  return
}

// -----

// expected-error @below {{'tpal_fail' is the runtime's name}}
func.func private @tpal_fail()
func.func @clash(%ok: i1) {
  cf.assert %ok, "no"
  return
}
