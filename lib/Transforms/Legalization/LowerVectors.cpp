//===- LowerVectors.cpp - Vector ops to their simple forms ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   %v = vector.transfer_read %m[%i, %j], %pad : vector<2x8xf32>
//
// becomes two reads of vector<8xf32>. Likewise a vector.multi_reduction becomes
// vector.reduction ops, and a vector.mask the mask operand of its transfer.
//
//===----------------------------------------------------------------------===//

#include "TPAL/Transforms/Legalization/Passes.h"

#include "mlir/Conversion/VectorToSCF/VectorToSCF.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_LOWERVECTORSPASS
#include "TPAL/Transforms/Legalization/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;
using namespace mlir::vector;

static bool usesVectors(Operation *root) {
  auto visit = [](Operation *op) {
    return llvm::any_of(op->getOperandTypes(), llvm::IsaPred<VectorType>)
               ? WalkResult::interrupt()
               : WalkResult::advance();
  };
  return root->walk(visit).wasInterrupted();
}

namespace {
struct LowerVectorsPass : tpal::impl::LowerVectorsPassBase<LowerVectorsPass> {
  void runOnOperation() override {
    if (!usesVectors(getOperation()))
      return;
    // In this order: a transfer must lose its vector.mask before it is
    // transposed, and be transposed before it is unrolled.
    RewritePatternSet masks(&getContext());
    populateVectorMaskLoweringPatternsForSideEffectingOps(masks);
    MaskOp::getCanonicalizationPatterns(masks, &getContext());
    (void)applyPatternsGreedily(getOperation(), std::move(masks));

    RewritePatternSet shapes(&getContext());
    populateVectorMultiReductionLoweringPatterns(
        shapes, VectorMultiReductionLowering::InnerReduction);
    populateVectorScanLoweringPatterns(shapes);
    populateVectorTransferPermutationMapLoweringPatterns(shapes);
    (void)applyPatternsGreedily(getOperation(), std::move(shapes));

    RewritePatternSet transfers(&getContext());
    populateVectorToSCFConversionPatterns(
        transfers, VectorTransferToSCFOptions().enableFullUnroll());
    (void)applyPatternsGreedily(getOperation(), std::move(transfers));
  }
};
} // namespace
