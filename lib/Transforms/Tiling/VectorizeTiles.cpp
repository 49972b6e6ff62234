//===- VectorizeTiles.cpp - Tiles to vector registers ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   scf.for %k {
//     linalg.generic ins(%a, %panel[%k]) outs(%tile[0]) { mulf, addf }
//   }
//
// becomes, by upstream's vectorisation and hoisting,
//
//   %first = vector.transfer_read %tile[0]
//   %last = scf.for %k iter_args(%sums = %first) {
//     %line = vector.transfer_read %panel[%k]
//     scf.yield %sums + vector.broadcast(%a) * %line
//   }
//   vector.transfer_write %last, %tile[0]
//
// No vector.contract is formed, since its lowering fuses the two roundings.
//
//===----------------------------------------------------------------------===//

#include "TPAL/Transforms/Tiling/Passes.h"

#include "Contraction.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/Transforms/Hoisting.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/MemRef/Transforms/Transforms.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/CSE.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_VECTORIZETILESPASS
#include "TPAL/Transforms/Tiling/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;
using namespace mlir::tpal;

/// Hoisting takes any view of a buffer for an alias, so none may remain.
static void foldViews(scf::ParallelOp tiles,
                      const FrozenRewritePatternSet &patterns) {
  SmallVector<Operation *> ops;
  tiles.walk([&](Operation *op) {
    if (isa<VectorTransferOpInterface, memref::SubViewOp>(op))
      ops.push_back(op);
  });
  (void)applyOpPatternsGreedily(
      ops, patterns,
      GreedyRewriteConfig().setStrictness(
          GreedyRewriteStrictness::ExistingAndNewOps));
}

namespace {
struct VectorizeTilesPass
    : tpal::impl::VectorizeTilesPassBase<VectorizeTilesPass> {
  LogicalResult initialize(MLIRContext *context) override {
    RewritePatternSet patterns(context);
    memref::populateFoldMemRefAliasOpPatterns(patterns);
    viewPatterns = std::move(patterns);
    return success();
  }

  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    getOperation().walk([&](scf::ParallelOp tiles) {
      if (!tiles->removeAttr(kRegisterTilesAttrName))
        return;
      tiles.walk([&](linalg::GenericOp step) {
        rewriter.setInsertionPoint(step);
        std::optional<linalg::VectorizationResult> result =
            linalg::vectorize(rewriter, step);
        if (result)
          rewriter.replaceOp(step, result->replacements);
      });
      foldViews(tiles, viewPatterns);
      // A read and a write pair up only if their indices are the same values.
      DominanceInfo dominance;
      eliminateCommonSubExpressions(rewriter, dominance, tiles);
      linalg::hoistRedundantVectorTransfers(tiles);
    });
  }

private:
  FrozenRewritePatternSet viewPatterns;
};
} // namespace
