//===- CheckDivisions.cpp - Divisions that would trap ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   %q = arith.divui %a, %b
//
// gets, before it,
//
//   tpal.check %b != 0, "division by zero: 'arith.divui' has a divisor of 0"
//
//===----------------------------------------------------------------------===//

#include "TPAL/Transforms/Safety/Passes.h"

#include "TPAL/Dialect/IR/TPALOps.h"
#include "TPAL/Transforms/Safety/CheckBuilder.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_CHECKDIVISIONSPASS
#include "TPAL/Transforms/Safety/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;
using namespace mlir::tpal;
using arith::CmpIPredicate;

constexpr StringLiteral kDivisionByZero = "division by zero";

static unsigned getWidth(Value value) {
  Type element = getElementTypeOrSelf(value);
  return element.isIndex() ? IndexType::kInternalStorageBitWidth
                           : element.getIntOrFloatBitWidth();
}

/// Returns `number`, or a vector of it, with the type of `like`.
static Value createLike(CheckBuilder &check, Value like, const APInt &number) {
  TypedAttr constant = check.getIntegerAttr(getElementTypeOrSelf(like), number);
  if (auto vector = dyn_cast<VectorType>(like.getType()))
    constant = DenseElementsAttr::get(vector, Attribute(constant));
  return arith::ConstantOp::create(check, constant);
}

static Value differs(CheckBuilder &check, Value value, const APInt &number) {
  return check.compare(CmpIPredicate::ne, value,
                       createLike(check, value, number));
}

static void requireInAllLanes(CheckBuilder &check, Value holds) {
  auto lanes = dyn_cast<VectorType>(holds.getType());
  if (!lanes)
    return check.require(holds);
  if (matchPattern(holds, m_One()))
    return;
  if (lanes.getRank() != 1)
    holds = vector::ShapeCastOp::create(
        check, VectorType::get(lanes.getNumElements(), check.getI1Type()),
        holds);
  check.require(
      vector::ReductionOp::create(check, vector::CombiningKind::AND, holds));
}

static void checkDivisor(CheckBuilder &check, Value divisor) {
  requireInAllLanes(check,
                    differs(check, divisor, APInt::getZero(getWidth(divisor))));
  check.describe(kDivisionByZero) << "has a divisor of 0";
  check.finish();
}

static void checkSignedQuotient(CheckBuilder &check, Value dividend,
                                Value divisor) {
  unsigned width = getWidth(divisor);
  Value isNotMinusOne = differs(check, divisor, APInt::getAllOnes(width));
  Value isNotLeast = differs(check, dividend, APInt::getSignedMinValue(width));
  requireInAllLanes(check, check.either(isNotMinusOne, isNotLeast));
  check.describe("overflow") << "divides the least integer by -1";
  check.finish();
}

/// A remainder by -1 is that by 1, which cannot trap.
static void avoidMinusOne(CheckBuilder &check, OpOperand &divisor) {
  Value value = divisor.get();
  unsigned width = getWidth(value);
  divisor.set(check.createOrFold<arith::SelectOp>(
      differs(check, value, APInt::getAllOnes(width)), value,
      createLike(check, value, APInt(width, 1))));
}

static void checkPower(math::IPowIOp power) {
  CheckBuilder check(power);
  APInt zero = APInt::getZero(getWidth(power));
  Value isNotNegative = check.compare(CmpIPredicate::sge, power.getRhs(),
                                      createLike(check, power, zero));
  Value isNotZero = differs(check, power.getLhs(), zero);
  requireInAllLanes(check, check.either(isNotNegative, isNotZero));
  check.describe(kDivisionByZero) << "raises 0 to a negative power";
  check.finish();
}

static void checkDivision(Operation *op) {
  bool isSignedQuotient =
      isa<arith::DivSIOp, arith::CeilDivSIOp, arith::FloorDivSIOp,
          index::DivSOp, index::CeilDivSOp, index::FloorDivSOp, LLVM::SDivOp>(
          op);
  bool isSignedRemainder = isa<arith::RemSIOp, index::RemSOp, LLVM::SRemOp>(op);
  if (!isSignedQuotient && !isSignedRemainder &&
      !isa<arith::DivUIOp, arith::CeilDivUIOp, arith::RemUIOp, index::DivUOp,
           index::CeilDivUOp, index::RemUOp, LLVM::UDivOp, LLVM::URemOp>(op))
    return;
  Value divisor = op->getOperand(1);
  if (APInt known; matchPattern(divisor, m_ConstantInt(&known)) &&
                   !known.isZero() && !known.isAllOnes())
    return;
  CheckBuilder check(op);
  checkDivisor(check, divisor);
  if (isSignedQuotient)
    checkSignedQuotient(check, op->getOperand(0), divisor);
  if (isSignedRemainder)
    avoidMinusOne(check, op->getOpOperand(1));
}

namespace {
struct CheckDivisionsPass
    : tpal::impl::CheckDivisionsPassBase<CheckDivisionsPass> {
  void runOnOperation() override {
    getOperation().walk([](FunctionOpInterface function) {
      function.walk([](Operation *op) {
        if (auto power = dyn_cast<math::IPowIOp>(op))
          checkPower(power);
        else
          checkDivision(op);
      });
    });
  }
};
} // namespace
