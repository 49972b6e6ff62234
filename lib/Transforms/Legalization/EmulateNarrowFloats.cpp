//===- EmulateNarrowFloats.cpp - FP8, FP6 and FP4 -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   %c = arith.addf %a, %b : f8E4M3FN
//
// becomes, by upstream's patterns,
//
//   %c = arith.truncf(arith.extf(%a) + arith.extf(%b) : f32)
//
// and each conversion becomes a few integer ops, which vectorise. Upstream can
// expand those of only two formats. For the rest it calls APFloat, in a library
// that loads LLVM.
//
//===----------------------------------------------------------------------===//

#include "TPAL/Transforms/Legalization/Passes.h"

#include "FloatCodec.h"
#include "TPAL/Transforms/Utils.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/DialectConversion.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_EMULATENARROWFLOATSPASS
#include "TPAL/Transforms/Legalization/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;
using namespace mlir::tpal;

/// Returns the narrow float of a scalar or a vector, or null.
static FloatType getNarrowFloat(Type type) {
  if (auto vector = dyn_cast<VectorType>(type))
    type = vector.getElementType();
  auto number = dyn_cast<FloatType>(type);
  return number && number.getWidth() < 16 ? number : nullptr;
}

static bool computesNarrowly(Operation *op) {
  if (llvm::none_of(op->getOperandTypes(), getNarrowFloat) &&
      llvm::none_of(op->getResultTypes(), getNarrowFloat))
    return false;
  if (isa<arith::ArithDialect, math::MathDialect>(op->getDialect()))
    return !isa<arith::BitcastOp, arith::ConstantOp, arith::ExtFOp,
                arith::SelectOp, arith::TruncFOp>(op);
  return isa<vector::ContractionOp, vector::FMAOp, vector::OuterProductOp,
             vector::PrintOp, vector::ReductionOp>(op);
}

static Value extend(ImplicitLocOpBuilder &builder, Value narrow) {
  return arith::ExtFOp::create(
      builder, withElement(narrow.getType(), builder.getF32Type()), narrow);
}

/// A subnormal would be normal once it is extended.
static void testNormalWidely(math::IsNormalOp op) {
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  Value size = math::AbsFOp::create(builder, extend(builder, op.getOperand()));
  const llvm::fltSemantics &format =
      getNarrowFloat(op.getOperand().getType()).getFloatSemantics();
  auto compare = [&](arith::CmpFPredicate predicate, const APFloat &limit) {
    return arith::CmpFOp::create(
        builder, predicate, size,
        createFloat(builder, size.getType(), limit.convertToDouble()));
  };
  Value isLarge = compare(arith::CmpFPredicate::OGE,
                          APFloat::getSmallestNormalized(format));
  Value isFinite =
      compare(arith::CmpFPredicate::OLE, APFloat::getLargest(format));
  IRRewriter(op).replaceOpWithNewOp<arith::AndIOp>(op, isLarge, isFinite);
}

/// As in upstream's own emulation, a number that is out of range saturates.
static void saturate(Operation *conversion) {
  ImplicitLocOpBuilder builder(conversion->getLoc(), conversion);
  Value value = extend(builder, conversion->getOperand(0));
  bool isSigned = isa<arith::FPToSIOp>(conversion);
  int bits =
      getElementTypeOrSelf(conversion->getResult(0)).getIntOrFloatBitWidth() -
      isSigned;
  float limit = std::ldexp(1.0F, bits);
  value = arith::MaxNumFOp::create(
      builder, value,
      createFloat(builder, value.getType(), isSigned ? -limit : 0));
  conversion->setOperand(
      0, arith::MinNumFOp::create(builder, value,
                                  createFloat(builder, value.getType(),
                                              std::nextafter(limit, 0.0F))));
}

/// Only the exponent of a scale counts.
static void truncateScale(Operation *op) {
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  Value scale = op->getOperand(1);
  if (getNarrowFloat(scale.getType()))
    return;
  op->setOperand(1, arith::TruncFOp::create(
                        builder,
                        withElement(scale.getType(), builder.getF8E8M0Type()),
                        scale,
                        builder.getAttr<arith::RoundingModeAttr>(
                            arith::RoundingMode::toward_zero),
                        /*fastmath=*/nullptr));
}

static LogicalResult computeInF32(Operation *root, ArrayRef<Type> narrow) {
  MLIRContext *context = root->getContext();
  root->walk([](Operation *op) {
    if (isa<arith::ScalingExtFOp, arith::ScalingTruncFOp>(op))
      return truncateScale(op);
    if (!computesNarrowly(op))
      return;
    if (auto test = dyn_cast<math::IsNormalOp>(op))
      testNormalWidely(test);
    else if (isa<arith::FPToSIOp, arith::FPToUIOp>(op))
      saturate(op);
  });
  RewritePatternSet scaling(context);
  arith::populateExpandScalingExtTruncPatterns(scaling);
  walkAndApplyPatterns(root, std::move(scaling));

  TypeConverter converter;
  arith::populateEmulateUnsupportedFloatsConversions(converter, narrow,
                                                     Float32Type::get(context));
  RewritePatternSet patterns(context);
  arith::populateEmulateUnsupportedFloatsPatterns(patterns, converter);
  ConversionTarget target(*context);
  target.markUnknownOpDynamicallyLegal(
      [](Operation *op) { return !computesNarrowly(op); });
  return applyPartialConversion(root, target, std::move(patterns));
}

static LogicalResult expandConversion(Operation *op) {
  Value value = op->getOperand(0);
  Type type = op->getResult(0).getType();
  FloatType from = getNarrowFloat(value.getType()), to = getNarrowFloat(type);
  if (!from && !to)
    return success();
  auto truncation = dyn_cast<arith::TruncFOp>(op);
  arith::RoundingMode mode =
      (truncation ? truncation.getRoundingmode() : std::nullopt)
          .value_or(arith::RoundingMode::to_nearest_even);
  bool chops = mode == arith::RoundingMode::toward_zero &&
               isa_and_present<Float8E8M0FNUType>(to);
  if (mode != arith::RoundingMode::to_nearest_even && !chops)
    return op->emitOpError("cannot be lowered: a float this narrow is rounded "
                           "to the nearest; leave out the rounding mode");

  ImplicitLocOpBuilder builder(op->getLoc(), op);
  if (from)
    value = decodeFloat(builder, value);
  unsigned width = getElementTypeOrSelf(value).getIntOrFloatBitWidth();
  if (to) {
    if (width < 32)
      value = extend(builder, value);
    else if (width > 64)
      value = arith::TruncFOp::create(
          builder, withElement(type, builder.getF64Type()), value);
    value = encodeFloat(builder, value, to, chops);
  } else if (getElementTypeOrSelf(type).getIntOrFloatBitWidth() > width) {
    value = arith::ExtFOp::create(builder, type, value);
  } else if (type != value.getType()) {
    value = arith::TruncFOp::create(builder, type, value);
  }
  IRRewriter(op).replaceOp(op, value);
  return success();
}

namespace {
struct EmulateNarrowFloatsPass
    : tpal::impl::EmulateNarrowFloatsPassBase<EmulateNarrowFloatsPass> {
  void runOnOperation() override {
    SetVector<Type> narrow;
    getOperation()->walk([&](Operation *op) {
      for (Type type :
           llvm::concat<Type>(op->getOperandTypes(), op->getResultTypes()))
        if (FloatType number = getNarrowFloat(type))
          narrow.insert(number);
    });
    if (narrow.empty())
      return markAllAnalysesPreserved();
    auto expand = [](Operation *op) {
      return isa<arith::ExtFOp, arith::TruncFOp>(op)
                 ? WalkResult(expandConversion(op))
                 : WalkResult::advance();
    };
    if (failed(computeInF32(getOperation(), narrow.getArrayRef())) ||
        getOperation()->walk(expand).wasInterrupted())
      signalPassFailure();
  }
};
} // namespace
