//===- Passes.td - Linalg ops to loops ---------------------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_CONVERSION_LINALGTOSCF_PASSES_TD
#define TPAL_CONVERSION_LINALGTOSCF_PASSES_TD

include "mlir/Pass/PassBase.td"

def LinalgToParallelPass : Pass<"tpal-linalg-to-parallel", "::mlir::ModuleOp"> {
  let summary = "Lower linalg ops to parallel loops and reductions";
  let description = [{
    The parallel dimensions of an op become one `scf.parallel`. Its reduction
    dimensions become a second one, with an `scf.reduce`, if each output is

    - an *accumulation*, such as `acc + x * x`, or
    - a *selection*, such as an argmax, that is proved to pick the element that
      the serial loop picks. One that meets a NaN is run again serially.

    Where a parallel dimension runs along memory and the reduction across it, as
    in column sums or a matrix product, that dimension is tiled and its points
    go innermost. The reduction then stays serial, unless there are too few
    results to share out.

    Every dimension that stays serial gets a remark that says why.
  }];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
    "::mlir::LLVM::LLVMDialect", "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect"
  ];
}

#endif // TPAL_CONVERSION_LINALGTOSCF_PASSES_TD
