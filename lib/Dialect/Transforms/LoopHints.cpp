//===- LoopHints.cpp - What LLVM is told of a loop ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Dialect/Transforms/LoopHints.h"

#include "TPAL/Dialect/Transforms/Passes.h"
#include "TPAL/Dialect/Transforms/Reductions.h"
#include "TPAL/Dialect/Transforms/Sharing.h"
#include "TPAL/Dialect/Transforms/Utils.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_DECLAREINDEPENDENTPASS
#include "TPAL/Dialect/Transforms/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;
using namespace mlir::tpal;

/// Tells our groups from a program's own, which hold just what they say.
static constexpr StringLiteral kGroupName = "independent_accesses";

constexpr StringLiteral kAnnotationAttrName = "loop_annotation";

static void annotate(scf::ForOp loop, BoolAttr disableNonforced,
                     ArrayRef<LLVM::AccessGroupAttr> parallelAccesses,
                     LLVM::LoopVectorizeAttr vectorize = {},
                     LLVM::LoopUnrollAttr unroll = {}) {
  loop->setAttr(kAnnotationAttrName,
                LLVM::LoopAnnotationAttr::get(
                    loop.getContext(), disableNonforced, vectorize, {}, unroll,
                    {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, parallelAccesses));
}

static ArrayRef<LLVM::AccessGroupAttr> getParallelAccesses(Operation *loop) {
  auto annotation =
      loop->getAttrOfType<LLVM::LoopAnnotationAttr>(kAnnotationAttrName);
  return annotation ? annotation.getParallelAccesses()
                    : ArrayRef<LLVM::AccessGroupAttr>();
}

scf::ForOp tpal::convertToForNest(scf::ParallelOp loop) {
  IRRewriter rewriter(loop);
  scf::ReduceOp reduce = getReduceOp(loop);
  auto buildBody = [&](OpBuilder &builder, Location, ValueRange inductionVars,
                       ValueRange partials) {
    rewriter.mergeBlocks(loop.getBody(), builder.getInsertionBlock(),
                         inductionVars);
    scf::ValueVector results;
    for (auto [reduction, partial, value] : llvm::zip_equal(
             reduce.getReductions(), partials, reduce.getOperands()))
      results.append(inlineBody(builder, reduction.front(), {partial, value}));
    reduce.erase();
    return results;
  };
  scf::LoopNest nest = scf::buildLoopNest(
      rewriter, loop.getLoc(), loop.getLowerBound(), loop.getUpperBound(),
      loop.getStep(), loop.getInitVals(), buildBody);
  rewriter.replaceOp(loop, nest.results);
  return nest.loops.back();
}

void tpal::keepScalar(scf::ForOp loop) {
  annotate(loop, BoolAttr::get(loop.getContext(), true), {});
}

void tpal::makeOneVector(scf::ForOp loop, unsigned trips) {
  Builder builder(loop);
  MLIRContext *context = loop.getContext();
  // Unrolled first, it would be left to the much weaker SLP vectoriser.
  annotate(loop, /*disableNonforced=*/{}, getParallelAccesses(loop),
           LLVM::LoopVectorizeAttr::get(context, {}, {}, {},
                                        builder.getI32IntegerAttr(trips), {},
                                        {}, {}),
           LLVM::LoopUnrollAttr::get(context, builder.getBoolAttr(true), {}, {},
                                     {}, {}, {}, {}));
}

bool tpal::isDeclaredIndependent(scf::ForOp loop) {
  return !getParallelAccesses(loop).empty();
}

bool tpal::hasIndependentAccesses(scf::ParallelOp loop) {
  if (needsOrder(loop))
    return false;
  bool stores = false;
  WalkResult walk = loop.getBody()->walk([&](Operation *op) {
    // A combiner's accesses carry a value from one iteration to the next.
    if (isa<memref::LoadOp, memref::StoreOp>(op) &&
        !getReduceOp(loop)->isAncestor(op)) {
      stores |= isa<memref::StoreOp>(op);
      return WalkResult::advance();
    }
    bool isHarmless = isa<cf::AssertOp, CheckOp, PrpptOp, scf::IfOp>(op) ||
                      (isMemoryEffectFree(op) && !allocatesOnStack(op) &&
                       !isa<LoopLikeOpInterface>(op));
    return isHarmless ? WalkResult::advance() : WalkResult::interrupt();
  });
  return stores && !walk.wasInterrupted();
}

void tpal::declareIndependent(scf::ForOp loop) {
  MLIRContext *context = loop.getContext();
  auto id = DistinctAttr::create(StringAttr::get(context, kGroupName));
  annotate(loop, /*disableNonforced=*/{},
           LLVM::AccessGroupAttr::get(context, id));
}

LLVM::AccessGroupAttr
tpal::getDeclaredGroup(LLVM::LoopAnnotationAttr annotation) {
  for (LLVM::AccessGroupAttr group : annotation.getParallelAccesses())
    if (auto name = dyn_cast<StringAttr>(group.getId().getReferencedAttr());
        name && name.getValue() == kGroupName)
      return group;
  return nullptr;
}

namespace {
struct DeclareIndependentPass
    : tpal::impl::DeclareIndependentPassBase<DeclareIndependentPass> {
  void runOnOperation() override {
    getOperation()->walk([](scf::ParallelOp loop) {
      if (!hasOwnPoint(loop) && !loop->hasAttr(kLanesAttrName) &&
          hasIndependentAccesses(loop))
        declareIndependent(convertToForNest(loop));
    });
  }
};
} // namespace
