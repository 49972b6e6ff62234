//===- CheckSteps.cpp - Refuse loops that could not advance ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A step that is not positive is undefined behaviour upstream: the
// canonicalizer deletes such a loop, and its machine code never ends. So this
// comes first:
//
//   cf.assert %step > 0 || (%step == 0 && %lower >= %upper)
//   scf.for %i = %lower to %upper step %step
//
// A zero step is harmless in an empty range, where it arises as `size / parts`.
//
//===----------------------------------------------------------------------===//

#include "Checks.h"

#include "TPAL/Dialect/IR/TPALOps.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::tpal;
using arith::CmpIPredicate;

namespace {
/// What must be positive for a loop to get from `lower` to `upper`.
struct Stride {
  OpFoldResult lower, upper, step;
  bool isUnsigned = false;
};
} // namespace

static SmallVector<Stride> getStrides(Operation *op) {
  SmallVector<Stride> strides;
  // An affine step is a constant, and so needs no bounds.
  auto addConstant = [&](int64_t step) {
    strides.push_back({nullptr, nullptr, Builder(op).getIndexAttr(step)});
  };
  auto addEach = [&](const auto &lowers, const auto &uppers,
                     const auto &steps) {
    for (auto [lower, upper, step] : llvm::zip_equal(lowers, uppers, steps))
      strides.push_back({lower, upper, step});
  };
  if (auto loop = dyn_cast<affine::AffineForOp>(op)) {
    addConstant(loop.getStepAsInt());
  } else if (auto loop = dyn_cast<affine::AffineParallelOp>(op)) {
    llvm::for_each(loop.getSteps(), addConstant);
  } else if (auto loop = dyn_cast<scf::ForOp>(op)) {
    strides.push_back({loop.getLowerBound(), loop.getUpperBound(),
                       loop.getStep(), loop.getUnsignedCmp()});
  } else if (auto loop = dyn_cast<LoopOp>(op)) {
    for (Value extent : loop.getExtents())
      strides.push_back({loop.getBegin(), loop.getEnd(), extent, true});
  } else if (auto loop = dyn_cast<scf::ForallOp>(op)) {
    addEach(loop.getMixedLowerBound(), loop.getMixedUpperBound(),
            loop.getMixedStep());
  } else if (auto loop = dyn_cast<scf::ParallelOp>(op)) {
    addEach(loop.getLowerBound(), loop.getUpperBound(), loop.getStep());
  }
  return strides;
}

static Value createCanAdvance(OpBuilder &builder, Location loc,
                              const Stride &stride) {
  auto compare = [&](CmpIPredicate predicate, OpFoldResult lhs,
                     OpFoldResult rhs) -> Value {
    Value left = getValueOrCreateConstantIndexOp(builder, loc, lhs);
    Value right = getValueOrCreateConstantIndexOp(builder, loc, rhs);
    return arith::CmpIOp::create(builder, loc, predicate, left, right);
  };
  Value zero = arith::ConstantOp::create(
      builder, loc, builder.getZeroAttr(cast<Value>(stride.step).getType()));
  Value isZero = compare(CmpIPredicate::eq, stride.step, zero);
  Value isEmpty =
      compare(stride.isUnsigned ? CmpIPredicate::uge : CmpIPredicate::sge,
              stride.lower, stride.upper);
  Value isPositive =
      compare(stride.isUnsigned ? CmpIPredicate::ugt : CmpIPredicate::sgt,
              stride.step, zero);
  return arith::SelectOp::create(builder, loc, isZero, isEmpty, isPositive);
}

LogicalResult tpal::checkSteps(Operation *op) {
  StringRef rule = isa<LoopOp>(op) ? "the extents of a loop must be positive"
                                   : "the step of a loop must be positive";
  OpBuilder builder(op);
  Location loc = op->getLoc();
  for (const Stride &stride : getStrides(op)) {
    std::optional<std::pair<APInt, bool>> constant =
        getConstantAPIntValue(stride.step);
    if (!constant)
      cf::AssertOp::create(builder, loc, createCanAdvance(builder, loc, stride),
                           rule);
    else if (const APInt &step = constant->first;
             step.isZero() || (step.isNegative() && !stride.isUnsigned))
      return emitError(loc) << rule << ", not " << step.getSExtValue();
  }
  return success();
}
