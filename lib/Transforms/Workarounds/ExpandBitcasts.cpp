//===- ExpandBitcasts.cpp - Bit casts whose lanes straddle ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// LLVM folds the bit cast of a constant vector as if the lanes of one side were
// made of whole lanes of the other. So
//
//   llvm.bitcast %v : vector<8xi3> to vector<3xi8>
//
// becomes shuffles and shifts, since any value may turn out to be a constant.
//
//===----------------------------------------------------------------------===//

#include "TPAL/Transforms/Workarounds/Passes.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_EXPANDBITCASTSPASS
#include "TPAL/Transforms/Workarounds/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;

static VectorType withLanes(VectorType type, unsigned width) {
  return type.clone(IntegerType::get(type.getContext(), width));
}

static Value expand(LLVM::BitcastOp op, VectorType from, VectorType to) {
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  int64_t fromWidth = from.getElementTypeBitWidth();
  int64_t toWidth = to.getElementTypeBitWidth();
  unsigned width = std::max(fromWidth, toWidth);
  Value source = builder.createOrFold<LLVM::BitcastOp>(
      withLanes(from, fromWidth), op.getArg());
  if (width != fromWidth)
    source = LLVM::ZExtOp::create(builder, withLanes(from, width), source);
  Value zeros = LLVM::ZeroOp::create(builder, source.getType());

  VectorType wide = withLanes(to, width);
  auto createConstant = [&](ArrayRef<APInt> lanes) {
    return LLVM::ConstantOp::create(builder, wide,
                                    DenseElementsAttr::get(wide, lanes));
  };
  // Each round brings in one more source lane for every lane of the result.
  Value result = LLVM::ZeroOp::create(builder, wide);
  for (int64_t round : llvm::seq(toWidth / fromWidth + 2)) {
    SmallVector<int32_t> chosen;
    SmallVector<APInt> down, up;
    for (int64_t lane : llvm::seq(to.getNumElements())) {
      int64_t part = lane * toWidth / fromWidth + round;
      int64_t offset = part * fromWidth - lane * toWidth;
      bool isInLane = offset < toWidth;
      chosen.push_back(isInLane ? part : from.getNumElements());
      down.emplace_back(width, std::max<int64_t>(-offset, 0));
      up.emplace_back(width, isInLane ? std::max<int64_t>(offset, 0) : 0);
    }
    Value parts = LLVM::ShuffleVectorOp::create(builder, source, zeros, chosen);
    parts = LLVM::LShrOp::create(builder, parts, createConstant(down));
    parts = LLVM::ShlOp::create(builder, parts, createConstant(up));
    result = LLVM::OrOp::create(builder, result, parts);
  }
  if (width != toWidth)
    result = LLVM::TruncOp::create(builder, withLanes(to, toWidth), result);
  return builder.createOrFold<LLVM::BitcastOp>(to, result);
}

/// Returns null unless `type` is a vector with a known number of numbers.
static VectorType getLanes(Type type) {
  auto vector = dyn_cast<VectorType>(type);
  return vector && !vector.isScalable() &&
                 vector.getElementType().isIntOrFloat()
             ? vector
             : nullptr;
}

namespace {
struct ExpandBitcastsPass
    : tpal::impl::ExpandBitcastsPassBase<ExpandBitcastsPass> {
  void runOnOperation() override {
    getOperation()->walk([](LLVM::BitcastOp op) {
      VectorType from = getLanes(op.getArg().getType());
      VectorType to = getLanes(op.getType());
      if (!from || !to)
        return;
      auto [few, many] =
          std::minmax({from.getNumElements(), to.getNumElements()});
      if (many % few == 0)
        return;
      op.replaceAllUsesWith(expand(op, from, to));
      op.erase();
    });
  }
};
} // namespace
