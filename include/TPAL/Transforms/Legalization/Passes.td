//===- Passes.td - Ops that LLVM has no form for -----------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_TRANSFORMS_LEGALIZATION_PASSES_TD
#define TPAL_TRANSFORMS_LEGALIZATION_PASSES_TD

include "mlir/Pass/PassBase.td"

def LowerVectorsPass : Pass<"tpal-lower-vectors", "::mlir::ModuleOp"> {
  let summary = "Lower the vector ops that have no direct LLVM form";
  let description = [{
    Lowers masked transfers, multi-dimensional reductions and transfers, and
    scans to the ops that `convert-vector-to-llvm` takes. Transfers are
    unrolled, because their loop form takes stack space in every iteration.
  }];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect", "::mlir::ub::UBDialect"
  ];
}

def EmulateNarrowFloatsPass : Pass<"tpal-emulate-narrow-floats"> {
  let summary = "Compute with floats of fewer than 16 bits";
  let description = [{
    Does each op on such floats in `f32`, and rounds its result to the nearest,
    with ties to even. A result that is too large becomes an infinity, or a NaN
    in a format without those, or else the largest number. Conversions become
    integer arithmetic.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::math::MathDialect"
  ];
}

def ExpandViewsPass : Pass<"tpal-expand-views", "::mlir::ModuleOp"> {
  let summary = "Lower `tpal.broadcast` and `tpal.reshape`";
  let description = [{
    A load from a broadcast reads its source instead, so that the strides which
    are known stay known. What is left becomes `memref.reinterpret_cast`.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::memref::MemRefDialect"
  ];
}

#endif // TPAL_TRANSFORMS_LEGALIZATION_PASSES_TD
