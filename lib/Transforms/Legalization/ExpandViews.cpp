//===- ExpandViews.cpp - Lower broadcasts and reshapes --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Transforms/Legalization/Passes.h"

#include "TPAL/Dialect/IR/TPALOps.h"
#include "TPAL/Transforms/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_EXPANDVIEWSPASS
#include "TPAL/Transforms/Legalization/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;
using namespace mlir::tpal;

/// Replaces `view` with one that starts at the first element of its source.
static void
replaceWithCast(Operation *view, ValueRange sizes,
                function_ref<Value(unsigned, ValueRange)> getStride) {
  IRRewriter rewriter(view);
  auto type = cast<MemRefType>(view->getResult(0).getType());
  auto layout = memref::ExtractStridedMetadataOp::create(
      rewriter, view->getLoc(), view->getOperand(0));
  SmallVector<Value> strides;
  for (unsigned dim : llvm::seq(sizes.size()))
    strides.push_back(getStride(dim, layout.getStrides()));
  auto asInType = [&](ValueRange values, ArrayRef<int64_t> constants) {
    SmallVector<OpFoldResult> mixed(values);
    for (auto [each, constant] : llvm::zip_equal(mixed, constants))
      if (ShapedType::isStatic(constant))
        each = rewriter.getIndexAttr(constant);
    return mixed;
  };
  rewriter.replaceOpWithNewOp<memref::ReinterpretCastOp>(
      view, type, layout.getBaseBuffer(), layout.getOffset(),
      asInType(sizes, type.getShape()),
      asInType(strides, type.getStridesAndOffset().first));
}

static void expand(BroadcastOp broadcast) {
  ValueRange sizes = broadcast.getSizes();
  unsigned added = sizes.size() - broadcast.getSource().getType().getRank();
  for (Operation *user : llvm::make_early_inc_range(broadcast->getUsers())) {
    IRRewriter rewriter(user);
    if (auto load = dyn_cast<memref::LoadOp>(user)) {
      SmallVector<Value> indices;
      for (auto [dim, index] :
           llvm::enumerate(load.getIndices().drop_front(added)))
        indices.push_back(createSourceIndex(rewriter, broadcast, dim, index));
      rewriter.replaceOpWithNewOp<memref::LoadOp>(load, broadcast.getSource(),
                                                  indices);
    }
  }
  OpBuilder builder(broadcast);
  replaceWithCast(
      broadcast, sizes, [&](unsigned dim, ValueRange strides) -> Value {
        if (dim < added)
          return arith::ConstantIndexOp::create(builder, broadcast.getLoc(), 0);
        return createSourceIndex(builder, broadcast, dim - added,
                                 strides[dim - added]);
      });
}

namespace {
struct ExpandViewsPass : tpal::impl::ExpandViewsPassBase<ExpandViewsPass> {
  void runOnOperation() override {
    // Users come first, while they can still see what their sources are.
    SmallVector<Operation *> views;
    getOperation().walk([&](Operation *op) {
      if (isa<BroadcastOp, ReshapeOp>(op))
        views.push_back(op);
    });
    for (Operation *view : llvm::reverse(views)) {
      if (auto reshape = dyn_cast<ReshapeOp>(view))
        replaceWithCast(reshape, reshape.getSizes(),
                        [&](unsigned dim, ValueRange) {
                          return reshape.getStrides()[dim];
                        });
      else
        expand(cast<BroadcastOp>(view));
    }
  }
};
} // namespace
