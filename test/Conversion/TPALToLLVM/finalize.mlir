// RUN: tpal-opt %s --tpal-finalize-llvm --split-input-file \
// RUN:   --verify-diagnostics | FileCheck %s

// CHECK: llvm.func internal @helper
llvm.func @helper() attributes {sym_visibility = "private"} {
  llvm.return
}

// CHECK: llvm.func @exported
llvm.func @exported() {
  llvm.return
}

// CHECK: llvm.func @declared
llvm.func @declared() attributes {sym_visibility = "private"}

// CHECK: llvm.func @wrapped
llvm.func @wrapped() attributes {llvm.emit_c_interface, sym_visibility = "private"} {
  llvm.return
}

// -----

// The first op is named, and not the cast that follows from it.
llvm.func @left_over(%x: i64) {
  %i = builtin.unrealized_conversion_cast %x : i64 to index
  // expected-error @below {{cannot lower 'arith.addi' to the LLVM dialect}}
  %j = arith.addi %i, %i : index
  tpal.prppt
  llvm.return
}

// -----

llvm.func @only_a_cast(%x: i64) {
  // expected-error @below {{cannot lower a cast from ('i64') to ('f32') to the LLVM dialect}}
  %f = builtin.unrealized_conversion_cast %x : i64 to f32
  llvm.return
}
