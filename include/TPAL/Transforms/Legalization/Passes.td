//===- Passes.td - Ops that LLVM has no form for -----------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_TRANSFORMS_LEGALIZATION_PASSES_TD
#define TPAL_TRANSFORMS_LEGALIZATION_PASSES_TD

include "TPAL/Target/Description/Options.td"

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

def VectorizeMathPass : Pass<"tpal-vectorize-math", "::mlir::ModuleOp"> {
  let summary = "Choose elementary functions that vectorise";
  let description = [{
    Takes the `math` ops on vectors, and those in innermost loops whose iterations
    look independent. `exp`, `log`, `tanh` and `erf` of `f32` become arithmetic, and
    a square or a cube becomes products. The others are marked `tpal.vector_math`,
    if the runtime has them for this CPU. All are within 2 ulp.

    It does nothing if it is strict, or if the CPU has no fused multiply-add.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::math::MathDialect",
    "::mlir::vector::VectorDialect"
  ];
  let options = TPAL_TargetOptions;
}

def CallVectorMathPass : Pass<"tpal-call-vector-math", "::mlir::ModuleOp"> {
  let summary = "Call the runtime's elementary functions";
  let description = [{
    Replaces each op marked `tpal.vector_math` with calls.
  }];
  let dependentDialects = [
    "::mlir::LLVM::LLVMDialect", "::mlir::vector::VectorDialect"
  ];
}

def OrderFloatsPass : Pass<"tpal-order-floats", "::mlir::ModuleOp"> {
  let summary = "Reduce the maxima and minima of floats as integers";
  let description = [{
    If the CPU has no instruction for a float maximum or minimum, a vectorisable
    loop maps its floats to integers that sort the same way, and reduces those.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
  let options = TPAL_TargetOptions;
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
