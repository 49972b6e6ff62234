// RUN: tpal-opt %s --tpal-lower-asserts --convert-scf-to-cf --convert-to-llvm \
// RUN:   --tpal-catch-failures --split-input-file | FileCheck %s

func.func private @check(%ok: i1) {
  cf.assert %ok, "no"
  return
}

// CHECK-LABEL: func internal @inner.body(%arg0: i1) -> i1
// CHECK:   call @check
// CHECK-LABEL: func @inner(%arg0: i1) -> i1 attributes {llvm.emit_c_interface}
// CHECK:   llvm.mlir.zero
// CHECK:   llvm.call @tpal_try
// CHECK-LABEL: func @_mlir_ciface_inner(
// CHECK-NEXT:   llvm.call @inner(
func.func @inner(%ok: i1) -> i1 attributes {llvm.emit_c_interface} {
  call @check(%ok) : (i1) -> ()
  return %ok : i1
}

// Only the host's call catches.
// CHECK-LABEL: func internal @outer.body(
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

// CHECK-LABEL: func @written_by_hand(
// CHECK:   llvm.call @tpal_try
llvm.func @written_by_hand(%ok: i1) {
  cf.assert %ok, "no"
  llvm.return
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
