//===- SplitDynamicDims.cpp - Views that upstream cannot expand -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   memref.expand_shape %flat [[0, 1]] output_shape [%rows, %columns]
//
// becomes
//
//   memref.reinterpret_cast %flat to sizes: [%rows, %columns],
//                                    strides: [%columns, 1]
//
//===----------------------------------------------------------------------===//

#include "TPAL/Transforms/Workarounds/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_SPLITDYNAMICDIMSPASS
#include "TPAL/Transforms/Workarounds/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;

static bool splitsIntoDynamicDims(memref::ExpandShapeOp op) {
  auto isDynamic = [&](int64_t dim) {
    return op.getResultType().isDynamicDim(dim);
  };
  return llvm::any_of(op.getReassociationIndices(),
                      [&](const ReassociationIndices &group) {
                        return llvm::count_if(group, isDynamic) > 1;
                      });
}

static void replaceByCast(memref::ExpandShapeOp op) {
  IRRewriter rewriter(op);
  Location loc = op.getLoc();
  auto source =
      memref::ExtractStridedMetadataOp::create(rewriter, loc, op.getSrc());
  SmallVector<OpFoldResult> sizes = op.getMixedOutputShape();

  // The cast's operands are constants exactly where its type has them.
  auto [knownStrides, knownOffset] = op.getResultType().getStridesAndOffset();
  auto prefer = [&](int64_t known, Value computed) -> OpFoldResult {
    if (ShapedType::isStatic(known))
      return rewriter.getIndexAttr(known);
    return computed;
  };
  SmallVector<OpFoldResult> strides(sizes.size());
  for (auto [group, innermost] :
       llvm::zip_equal(op.getReassociationIndices(), source.getStrides())) {
    Value stride = innermost;
    for (int64_t dim : llvm::reverse(group)) {
      Value size = getValueOrCreateConstantIndexOp(rewriter, loc, sizes[dim]);
      sizes[dim] = prefer(op.getResultType().getDimSize(dim), size);
      strides[dim] = prefer(knownStrides[dim], stride);
      stride = arith::MulIOp::create(rewriter, loc, stride, size);
    }
  }
  rewriter.replaceOpWithNewOp<memref::ReinterpretCastOp>(
      op, op.getResultType(), op.getSrc(),
      prefer(knownOffset, source.getOffset()), sizes, strides);
}

namespace {
struct SplitDynamicDimsPass
    : tpal::impl::SplitDynamicDimsPassBase<SplitDynamicDimsPass> {
  void runOnOperation() override {
    getOperation().walk([](memref::ExpandShapeOp op) {
      if (splitsIntoDynamicDims(op))
        replaceByCast(op);
    });
  }
};
} // namespace
