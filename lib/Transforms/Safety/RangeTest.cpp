//===- RangeTest.cpp - Conditions over a whole loop -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Transforms/Safety/RangeTest.h"

#include "TPAL/Analysis/Indices.h"
#include "TPAL/Dialect/Transforms/Utils.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::tpal;

using arith::CmpIPredicate;

constexpr uint64_t kMaxShortTrips = 8;
/// Each doubles the corners.
constexpr unsigned kMaxVariables = 2;

static unsigned getWidth(Value value) {
  return value.getType().isIndex() ? 64
                                   : value.getType().getIntOrFloatBitWidth();
}

static bool isNumber(Value value) {
  return value.getType().isIntOrIndex() && getWidth(value) > 1 &&
         getWidth(value) <= 64;
}

static std::optional<Arithmetic> getArithmetic(Operation *op) {
  if (auto fits = dyn_cast<FitsOp>(op))
    return fits.getKind();
  if (isa<arith::AddIOp>(op))
    return Arithmetic::Add;
  if (isa<arith::SubIOp>(op))
    return Arithmetic::Sub;
  if (isa<arith::MulIOp>(op))
    return Arithmetic::Mul;
  return std::nullopt;
}

bool RangeTest::isShortLoop(Operation *op) {
  SmallVector<LoopRange> ranges = getLoopRanges(op);
  return ranges.size() == 1 && getConstantIntValue(ranges[0].lower) &&
         getConstantIntValue(ranges[0].upper) &&
         ranges[0].getMaxTripCount().value_or(UINT64_MAX) <= kMaxShortTrips;
}

RangeTest::RangeTest(Operation *loop)
    : loop(loop), builder(loop->getLoc(), loop) {}

bool RangeTest::hasFixedRange(Operation *op) {
  SmallVector<LoopRange> ranges = getLoopRanges(op);
  return ranges.size() == 1 &&
         llvm::all_of(
             std::array{ranges[0].lower, ranges[0].upper, ranges[0].step},
             [&](Value bound) { return getVariables(bound) == Mask{0}; });
}

std::optional<RangeTest::Mask> RangeTest::findVariables(Value value) {
  if (!loop->isAncestor(value.getParentRegion()->getParentOp()))
    return 0;
  Operation *op = value.getDefiningOp();
  if (!op) {
    Operation *owner = value.getParentBlock()->getParentOp();
    if (cast<BlockArgument>(value).getArgNumber() != 0 || !isNumber(value) ||
        (owner != loop && !hasFixedRange(owner)) ||
        variables.size() == 8 * sizeof(Mask))
      return std::nullopt;
    variables.push_back(value);
    return Mask{1} << (variables.size() - 1);
  }
  auto isInvariant = [&](Value operand) {
    return getVariables(operand) == Mask{0};
  };
  if (op->getNumRegions() == 0 && isPure(op) &&
      llvm::all_of(op->getOperands(), isInvariant))
    return 0;
  if (!isNumber(value))
    return std::nullopt;
  if (arith::CmpIOp compare = getSignTest(value))
    return getVariables(compare.getLhs());
  if (isa<arith::ExtSIOp, arith::ExtUIOp, arith::IndexCastOp,
          arith::IndexCastUIOp, arith::TruncIOp>(op))
    return isNumber(op->getOperand(0)) ? getVariables(op->getOperand(0))
                                       : std::nullopt;
  return getOperandVariables(op);
}

std::optional<RangeTest::Mask> RangeTest::getOperandVariables(Operation *op) {
  std::optional<Arithmetic> kind = getArithmetic(op);
  if (!kind)
    return std::nullopt;
  std::optional<Mask> lhs = getVariables(op->getOperand(0));
  std::optional<Mask> rhs = getVariables(op->getOperand(1));
  if (!lhs || !rhs || llvm::popcount(*lhs | *rhs) > int{kMaxVariables} ||
      (kind == Arithmetic::Mul && (*lhs & *rhs)))
    return std::nullopt;
  return *lhs | *rhs;
}

std::optional<RangeTest::Mask> RangeTest::getVariables(Value value) {
  if (auto known = masks.find(value); known != masks.end())
    return known->second;
  std::optional<Mask> mask = findVariables(value);
  return masks[value] = mask;
}

void RangeTest::require(Value condition) {
  test =
      test ? builder.createOrFold<arith::AndIOp>(condition, test) : condition;
}

Value RangeTest::evaluateWide(Value value, Mask corner) {
  Value result = evaluate(value, corner);
  return getValueOrCreateCastToIndexLike(builder, builder.getLoc(),
                                         builder.getI64Type(), result);
}

Value RangeTest::createArithmetic(Operation *op, Arithmetic kind, Mask corner) {
  Value lhs = evaluateWide(op->getOperand(0), corner);
  Value rhs = evaluateWide(op->getOperand(1), corner);
  require(builder.createOrFold<FitsOp>(kind, lhs, rhs));
  if (kind == Arithmetic::Add)
    return builder.createOrFold<arith::AddIOp>(lhs, rhs);
  if (kind == Arithmetic::Sub)
    return builder.createOrFold<arith::SubIOp>(lhs, rhs);
  return builder.createOrFold<arith::MulIOp>(lhs, rhs);
}

Value RangeTest::createAt(Value value, Mask corner) {
  Operation *op = value.getDefiningOp();
  if (getVariables(value) == Mask{0}) {
    IRMapping mapping;
    for (Value operand : op->getOperands())
      mapping.map(operand, evaluate(operand, 0));
    return builder.clone(*op, mapping)
        ->getResult(cast<OpResult>(value).getResultNumber());
  }
  if (!op) {
    LoopRange range =
        getLoopRanges(value.getParentBlock()->getParentOp()).front();
    for (Value *bound : {&range.lower, &range.upper, &range.step})
      *bound = evaluate(*bound, 0);
    if (corner == 0)
      return range.lower;
    IndexBuilder index(builder, builder.getLoc());
    Value last =
        isOneInteger(range.step)
            ? index.sub(range.upper, range.step)
            : index.inductionValue(
                  range, index.sub(index.tripCount(range), index.constant(1)));
    // An unsigned loop may pass the greatest signed number.
    if (range.isUnsigned)
      require(arith::CmpIOp::create(builder, CmpIPredicate::sle, range.lower,
                                    last));
    return last;
  }

  Value zero = arith::ConstantIntOp::create(builder, 0, /*width=*/64), result;
  if (arith::CmpIOp compare = getSignTest(value)) {
    decided[compare] = false;
    result = evaluateWide(compare.getLhs(), corner);
    require(arith::CmpIOp::create(builder, CmpIPredicate::sge, result, zero));
  } else if (std::optional<Arithmetic> kind = getArithmetic(op)) {
    result = createArithmetic(op, *kind, corner);
  } else {
    result = evaluateWide(op->getOperand(0), corner);
    if (isa<arith::ExtUIOp, arith::IndexCastUIOp>(op))
      require(arith::CmpIOp::create(builder, CmpIPredicate::sge, result, zero));
  }
  if (getWidth(value) < 64) {
    Value narrow = arith::TruncIOp::create(builder, value.getType(), result);
    require(arith::CmpIOp::create(
        builder, CmpIPredicate::eq, result,
        arith::ExtSIOp::create(builder, result.getType(), narrow)));
  }
  return result;
}

Value RangeTest::evaluate(Value value, Mask corner) {
  if (!loop->isAncestor(value.getParentRegion()->getParentOp()))
    return value;
  corner &= getVariables(value).value_or(0);
  if (Value known = evaluated.lookup({value, corner}))
    return known;
  Value result = createAt(value, corner);
  return evaluated[{value, corner}] = result;
}

/// Either side may be null, for zero.
Value RangeTest::compareAtCorners(CmpIPredicate predicate, Value lhs,
                                  Value rhs) {
  auto getMask = [&](Value side) {
    return side ? getVariables(side).value_or(0) : 0;
  };
  Mask all = getMask(lhs) | getMask(rhs);
  Value holds = arith::ConstantIntOp::create(builder, 1, /*width=*/1);
  for (Mask corner = all;; corner = (corner - 1) & all) {
    auto get = [&](Value side) -> Value {
      return side ? evaluateWide(side, corner)
                  : arith::ConstantIntOp::create(builder, 0, /*width=*/64);
    };
    Value left = get(lhs);
    holds = builder.createOrFold<arith::AndIOp>(
        builder.createOrFold<arith::CmpIOp>(predicate, left, get(rhs)), holds);
    if (corner == 0)
      return holds;
  }
}

bool RangeTest::assumeBelow(Value index, Value size) {
  if (!canEvaluate(index) || !canEvaluate(size))
    return false;
  require(compareAtCorners(CmpIPredicate::sge, index, nullptr));
  require(compareAtCorners(CmpIPredicate::slt, index, size));
  return true;
}

bool RangeTest::assumePositive(Value size) {
  if (!canEvaluate(size))
    return false;
  require(compareAtCorners(CmpIPredicate::sgt, size, nullptr));
  return true;
}

bool RangeTest::assumeComparison(arith::CmpIOp compare, bool holds) {
  Value lhs = compare.getLhs(), rhs = compare.getRhs();
  if (!isNumber(lhs) || !canEvaluate(lhs) || !canEvaluate(rhs))
    return false;
  CmpIPredicate predicate =
      holds ? compare.getPredicate()
            : arith::invertPredicate(compare.getPredicate());
  if (predicate == CmpIPredicate::ne) {
    Value isBelow = compareAtCorners(CmpIPredicate::slt, lhs, rhs);
    require(arith::OrIOp::create(
        builder, isBelow, compareAtCorners(CmpIPredicate::sgt, lhs, rhs)));
    return true;
  }
  if (predicate == CmpIPredicate::ugt || predicate == CmpIPredicate::uge)
    std::swap(lhs, rhs);
  // It is enough that the lesser is not negative, and is less as a signed
  // number.
  if (predicate >= CmpIPredicate::ult) {
    require(compareAtCorners(CmpIPredicate::sge, lhs, nullptr));
    predicate =
        predicate == CmpIPredicate::ult || predicate == CmpIPredicate::ugt
            ? CmpIPredicate::slt
            : CmpIPredicate::sle;
  }
  require(compareAtCorners(predicate, lhs, rhs));
  return true;
}

bool RangeTest::assumeFits(FitsOp fits) {
  std::optional<Mask> all = getOperandVariables(fits);
  if (!all || getWidth(fits.getLhs()) != 64)
    return false;
  for (Mask corner = *all;; corner = (corner - 1) & *all) {
    createArithmetic(fits, fits.getKind(), corner);
    if (corner == 0)
      return true;
  }
}

bool RangeTest::assume(Value condition, bool holds) {
  if (decided.contains(condition))
    return decided[condition] == holds;
  Operation *op = condition.getDefiningOp();
  bool isCovered = false;
  if (getVariables(condition) == Mask{0}) {
    Value wanted = arith::ConstantIntOp::create(builder, holds, /*width=*/1);
    require(builder.createOrFold<arith::CmpIOp>(
        CmpIPredicate::eq, evaluate(condition, 0), wanted));
    isCovered = true;
  } else if (!op) {
    return false;
  } else if (holds ? isa<arith::AndIOp>(op) : isa<arith::OrIOp>(op)) {
    isCovered = assume(op->getOperand(0), holds);
    isCovered &= assume(op->getOperand(1), holds);
  } else if (isa<arith::XOrIOp>(op) &&
             matchPattern(op->getOperand(1), m_One())) {
    isCovered = assume(op->getOperand(0), !holds);
  } else if (auto compare = dyn_cast<arith::CmpIOp>(op)) {
    isCovered = assumeComparison(compare, holds);
  } else if (auto fits = dyn_cast<FitsOp>(op)) {
    isCovered = holds && assumeFits(fits);
  } else if (holds ? isa<arith::OrIOp>(op) : isa<arith::AndIOp>(op)) {
    // One side is enough, as for a divisor that is not -1.
    for (Value side : op->getOperands())
      if (getVariables(side) == Mask{0} && !isCovered)
        isCovered = assume(side, holds);
  }
  if (isCovered)
    decided[condition] = holds;
  return isCovered;
}
