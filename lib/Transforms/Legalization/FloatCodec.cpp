//===- FloatCodec.cpp - Narrow floats as bits -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "FloatCodec.h"

#include "TPAL/Transforms/Utils.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"

#include <cmath>

using namespace mlir;
using namespace mlir::tpal;
using namespace mlir::arith;

namespace {
/// A *code* is the bits of a float without its sign.
struct Format {
  explicit Format(FloatType type);

  /// Whether the NaN takes the place of negative zero.
  bool hasOneZero() const { return nan == sign; }
  bool isBareExponent() const { return fractionBits == 0; }

  unsigned width, fractionBits;
  int minExponent, bias;
  /// The mask of the sign, and three patterns. Each is 0 if there is none.
  uint64_t sign, largest, infinity, nan;
};

/// Builds integer ops of one type, whose operands may be plain numbers.
struct Bits {
  Value get(Value value) { return value; }
  Value get(uint64_t number) {
    Type element = getElementTypeOrSelf(type);
    TypedAttr constant = IntegerAttr::get(
        element,
        APInt(64, number).zextOrTrunc(element.getIntOrFloatBitWidth()));
    if (auto vector = dyn_cast<VectorType>(type))
      constant = DenseElementsAttr::get(vector, Attribute(constant));
    return ConstantOp::create(builder, constant);
  }

  template <typename Op, typename Operand>
  Value apply(Value lhs, Operand rhs) {
    return Op::create(builder, lhs, get(rhs));
  }
  Value is(Value lhs, CmpIPredicate predicate, uint64_t rhs) {
    return CmpIOp::create(builder, predicate, lhs, get(rhs));
  }
  template <typename Operand>
  Value select(Value condition, Operand yes, Value no) {
    return SelectOp::create(builder, condition, get(yes), no);
  }

  ImplicitLocOpBuilder &builder;
  Type type;
};
} // namespace

Format::Format(FloatType type) : width(type.getWidth()) {
  const llvm::fltSemantics &semantics = type.getFloatSemantics();
  auto toBits = [](const APFloat &x) {
    return x.bitcastToAPInt().getZExtValue();
  };
  fractionBits = APFloat::semanticsPrecision(semantics) - 1;
  minExponent = APFloat::semanticsMinExponent(semantics);
  bias = APFloat::semanticsHasZero(semantics) - minExponent;
  sign = uint64_t{APFloat::semanticsHasSignedRepr(semantics)} << (width - 1);
  largest = toBits(APFloat::getLargest(semantics));
  infinity = APFloat::semanticsHasInf(semantics) ? largest + 1 : 0;
  nan = APFloat::semanticsHasNaN(semantics) ? toBits(APFloat::getNaN(semantics))
                                            : 0;
}

Value tpal::createFloat(ImplicitLocOpBuilder &builder, Type type,
                        double number) {
  TypedAttr constant = builder.getFloatAttr(getElementTypeOrSelf(type), number);
  if (auto vector = dyn_cast<VectorType>(type))
    constant = DenseElementsAttr::get(vector, Attribute(constant));
  return ConstantOp::create(builder, constant);
}

Value tpal::decodeFloat(ImplicitLocOpBuilder &builder, Value narrow) {
  Format from(cast<FloatType>(getElementTypeOrSelf(narrow)));
  Format to(builder.getF32Type());
  auto like = [&](Type element) {
    return withElement(narrow.getType(), element);
  };
  Type f32 = like(builder.getF32Type());
  Bits bits{builder, like(builder.getI32Type())};
  Value all = ExtUIOp::create(
      builder, bits.type,
      BitcastOp::create(builder, like(builder.getIntegerType(from.width)),
                        narrow));
  Value code = bits.apply<AndIOp>(all, ~from.sign);

  Value result = bits.apply<AddIOp>(
      bits.apply<ShLIOp>(code, to.fractionBits - from.fractionBits),
      uint64_t(to.bias - from.bias) << to.fractionBits);
  Value tiny = createFloat(
      builder, f32, std::ldexp(1, from.minExponent - int(from.fractionBits)));
  if (!from.isBareExponent())
    tiny = MulFOp::create(builder, SIToFPOp::create(builder, f32, code), tiny);
  result =
      bits.select(bits.is(code, CmpIPredicate::ult, 1U << from.fractionBits),
                  Value(BitcastOp::create(builder, bits.type, tiny)), result);

  if (from.nan)
    result = bits.select(from.hasOneZero()
                             ? bits.is(all, CmpIPredicate::eq, from.nan)
                             : bits.is(code, CmpIPredicate::ugt, from.largest),
                         to.nan, result);
  if (from.infinity)
    result = bits.select(bits.is(code, CmpIPredicate::eq, from.infinity),
                         to.infinity, result);
  Value sign = bits.apply<ShLIOp>(bits.apply<AndIOp>(all, from.sign),
                                  to.width - from.width);
  return BitcastOp::create(builder, f32, bits.apply<OrIOp>(result, sign));
}

Value tpal::encodeFloat(ImplicitLocOpBuilder &builder, Value wide,
                        FloatType type, bool chops) {
  Format from(cast<FloatType>(getElementTypeOrSelf(wide))), to(type);
  auto like = [&](Type element) {
    return withElement(wide.getType(), element);
  };
  Bits bits{builder, like(builder.getIntegerType(from.width))};
  Value all = BitcastOp::create(builder, bits.type, wide);
  Value code = bits.apply<AndIOp>(all, ~from.sign);
  Value size = BitcastOp::create(builder, wide.getType(), code);

  // A carry out of the fraction raises the exponent, as it should.
  unsigned dropped = from.fractionBits - to.fractionBits;
  Value result = code;
  if (!chops) {
    Value isOdd =
        to.isBareExponent()
            ? bits.get(1)
            : bits.apply<AndIOp>(bits.apply<ShRUIOp>(code, dropped), 1);
    result = bits.apply<AddIOp>(bits.apply<AddIOp>(code, isOdd),
                                (uint64_t{1} << (dropped - 1)) - 1);
  }
  result = bits.apply<SubIOp>(bits.apply<ShRUIOp>(result, dropped),
                              uint64_t(from.bias - to.bias) << to.fractionBits);

  // Added to a number whose last place is the least subnormal, one is rounded.
  Value tiny = bits.get(0);
  double tinyLimit = std::ldexp(chops ? 2 : 1.5, to.minExponent);
  if (!to.isBareExponent()) {
    Value anchor = createFloat(builder, wide.getType(),
                               std::ldexp(1, to.minExponent + int(dropped)));
    tiny = bits.apply<SubIOp>(
        BitcastOp::create(builder, bits.type,
                          AddFOp::create(builder, size, anchor)),
        Value(BitcastOp::create(builder, bits.type, anchor)));
    tinyLimit = std::ldexp(1, to.minExponent);
  }
  result = bits.select(
      CmpFOp::create(builder, CmpFPredicate::OLT, size,
                     createFloat(builder, wide.getType(), tinyLimit)),
      tiny, result);

  uint64_t notANumber = to.nan ? to.nan : to.largest;
  result = bits.select(bits.is(result, CmpIPredicate::ugt, to.largest),
                       to.infinity ? to.infinity : notANumber, result);
  result = bits.select(bits.is(code, CmpIPredicate::ugt, from.infinity),
                       notANumber, result);
  Value sign = bits.apply<AndIOp>(
      bits.apply<ShRUIOp>(all, from.width - to.width), to.sign);
  if (to.hasOneZero())
    sign = bits.select(bits.is(result, CmpIPredicate::eq, 0), 0, sign);
  return BitcastOp::create(
      builder, like(type),
      TruncIOp::create(builder, like(builder.getIntegerType(to.width)),
                       bits.apply<OrIOp>(result, sign)));
}
