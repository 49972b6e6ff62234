//===- ExpandMetadata.cpp - Views that start before their buffer ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An empty slice at the end of a reversed array has a negative offset. Upstream
// folds that into a cast, which its own verifier then refuses:
//
//   memref.reinterpret_cast %a to offset: [-1]   =>   ... to offset: [%c-1]
//
//===----------------------------------------------------------------------===//

#include "TPAL/Transforms/Workarounds/Passes.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/MemRef/Transforms/Transforms.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_EXPANDMETADATAPASS
#include "TPAL/Transforms/Workarounds/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;

static void makeNegativeOffsetDynamic(memref::ReinterpretCastOp view) {
  int64_t offset = view.getStaticOffsets().front();
  if (offset >= 0 || ShapedType::isDynamic(offset))
    return;
  IRRewriter rewriter(view);
  Location loc = view.getLoc();
  MemRefType type = view.getType();
  MemRefType loose = MemRefType::Builder(type).setLayout(
      StridedLayoutAttr::get(view.getContext(), ShapedType::kDynamic,
                             type.getStridesAndOffset().first));
  Value dynamic = arith::ConstantIndexOp::create(rewriter, loc, offset);
  Value same = memref::ReinterpretCastOp::create(
      rewriter, loc, loose, view.getSource(), OpFoldResult(dynamic),
      view.getMixedSizes(), view.getMixedStrides());
  rewriter.replaceOp(view,
                     rewriter.createOrFold<memref::CastOp>(loc, type, same));
}

namespace {
struct ExpandMetadataPass
    : tpal::impl::ExpandMetadataPassBase<ExpandMetadataPass> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    memref::populateExpandStridedMetadataPatterns(patterns);
    (void)applyPatternsGreedily(getOperation(), std::move(patterns));
    getOperation().walk(makeNegativeOffsetDynamic);
  }
};
} // namespace
