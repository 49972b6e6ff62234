//===- Passes.td - Ways around upstream's faults -----------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_TRANSFORMS_WORKAROUNDS_PASSES_TD
#define TPAL_TRANSFORMS_WORKAROUNDS_PASSES_TD

include "mlir/Pass/PassBase.td"

def CanonicalizePass : Pass<"tpal-canonicalize"> {
  let summary = "Canonicalize, without deleting loops that upstream miscounts";
  let description = [{
    Does what `-canonicalize` does. But upstream takes a loop to be empty if the
    difference of its constant bounds overflows, as from -100 to 100 in `i8`, or
    if it is unsigned and its constant step has the top bit set. Such a constant
    is first hidden behind an `llvm.freeze`.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect"
  ];
}

def SplitDynamicDimsPass : Pass<"tpal-split-dynamic-dims", "::mlir::ModuleOp"> {
  let summary = "Lower the reshapes that upstream's expansion of views cannot";
  let description = [{
    Rewrites a `memref.expand_shape` that splits one dimension into several
    dynamic ones as a `memref.reinterpret_cast`. `-expand-strided-metadata`
    crashes on it.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

#endif // TPAL_TRANSFORMS_WORKAROUNDS_PASSES_TD
