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

#endif // TPAL_TRANSFORMS_LEGALIZATION_PASSES_TD
