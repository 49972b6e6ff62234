//===- ScaleProducts.cpp - Products that do not overflow midway -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// In `0 * 1e300 * 1e300`, the serial loop never meets the infinity that the
// last two factors make. So a partial product is a float and a separate
// exponent. While no product leaves the normal range, that exponent stays zero,
// and each step is one multiplication.
//
//===----------------------------------------------------------------------===//

#include "FixedOrder.h"
#include "TPAL/Dialect/Transforms/Reductions.h"
#include "TPAL/Dialect/Transforms/Utils.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::tpal;

using arith::CmpIPredicate;
using Values = SmallVector<Value>;

/// Returns the type of the numbers in a `type`: itself, or a complex one's
/// part.
static Type getPartType(Type type) {
  auto complex = dyn_cast<ComplexType>(type);
  return complex ? complex.getElementType() : type;
}

static bool isProduct(Region &reduction) {
  Block &body = *getJoinTarget(reduction).getBody();
  Operation &op = body.front();
  Type element = getElementTypeOrSelf(getPartType(body.getArgumentTypes()[0]));
  return isa<arith::MulFOp, complex::MulOp>(op) && llvm::hasNItems(body, 2) &&
         llvm::is_contained(op.getOperands(), body.getArgument(0)) &&
         llvm::is_contained(op.getOperands(), body.getArgument(1)) &&
         body.back().getOperand(0) == op.getResult(0) &&
         isa<BFloat16Type, Float16Type, Float32Type, Float64Type>(element);
}

namespace {
/// The number `parts * 2^exponent`, where the parts are one float or the two of
/// a complex number.
struct Scaled {
  Values parts;
  Value exponent;
  /// About the least exponent of the product of any first few factors.
  Value lowest;
};

/// Builds the arithmetic of scaled numbers of one type.
class ScaledBuilder {
public:
  ScaledBuilder(ImplicitLocOpBuilder &builder, Type type);

  Value lift(Value factor);
  Value multiply(Value lhs, Value rhs);
  Value round(Value product);

private:
  Type like(Type element) const {
    return lanes ? VectorType::get(lanes, element) : element;
  }
  Value constant(TypedAttr number);
  Value integer(int64_t number) {
    return constant(builder.getI64IntegerAttr(number));
  }
  Value add(Value lhs, Value rhs) {
    return arith::AddIOp::create(builder, lhs, rhs);
  }
  Value isLess(Value lhs, int64_t rhs) {
    return arith::CmpIOp::create(builder, CmpIPredicate::slt, lhs,
                                 integer(rhs));
  }
  /// Returns the exponent of the greatest part. That of zero or a subnormal is
  /// one below the least, and that of an infinity or a NaN one above the most.
  Value getExponent(ValueRange parts);
  /// Multiplies by 2^`exponent`, which need not be representable.
  Values scale(ValueRange parts, Value exponent);
  Values multiplyParts(ValueRange lhs, ValueRange rhs);
  Values split(Value number);
  Value pack(const Scaled &number);
  Scaled unpack(Value packed);

  ImplicitLocOpBuilder &builder;
  Type type;
  FloatType element;
  /// Zero for a scalar.
  int64_t lanes = 0;
  int64_t fractionBits, maxExponent;
};
} // namespace

ScaledBuilder::ScaledBuilder(ImplicitLocOpBuilder &builder, Type type)
    : builder(builder), type(type),
      element(cast<FloatType>(getElementTypeOrSelf(getPartType(type)))),
      fractionBits(element.getFPMantissaWidth() - 1),
      maxExponent(APFloat::semanticsMaxExponent(element.getFloatSemantics())) {
  if (auto vector = dyn_cast<VectorType>(type))
    lanes = vector.getNumElements();
}

Value ScaledBuilder::constant(TypedAttr number) {
  if (lanes)
    number = DenseElementsAttr::get(cast<VectorType>(like(number.getType())),
                                    Attribute(number));
  return arith::ConstantOp::create(builder, number);
}

Value ScaledBuilder::getExponent(ValueRange parts) {
  Value greatest;
  for (Value part : parts) {
    Value bits = arith::BitcastOp::create(
        builder, like(builder.getIntegerType(element.getWidth())),
        math::AbsFOp::create(builder, part));
    if (element.getWidth() < 64)
      bits = arith::ExtUIOp::create(builder, like(builder.getI64Type()), bits);
    greatest =
        greatest ? arith::MaxUIOp::create(builder, greatest, bits) : bits;
  }
  return add(arith::ShRUIOp::create(builder, greatest, integer(fractionBits)),
             integer(-maxExponent));
}

Values ScaledBuilder::scale(ValueRange parts, Value exponent) {
  Values scaled(parts);
  // Three steps span more than the range from the least float to the greatest.
  for (unsigned step = 0; step < 3; ++step) {
    Value some = arith::MinSIOp::create(
        builder,
        arith::MaxSIOp::create(builder, exponent, integer(1 - maxExponent)),
        integer(maxExponent));
    exponent = arith::SubIOp::create(builder, exponent, some);
    Value bits = arith::ShLIOp::create(builder, add(some, integer(maxExponent)),
                                       integer(fractionBits));
    if (element.getWidth() < 64)
      bits = arith::TruncIOp::create(
          builder, like(builder.getIntegerType(element.getWidth())), bits);
    Value power = arith::BitcastOp::create(builder, like(element), bits);
    for (Value &part : scaled)
      part = arith::MulFOp::create(builder, part, power);
  }
  return scaled;
}

Values ScaledBuilder::split(Value number) {
  if (isa<ComplexType>(type))
    return {complex::ReOp::create(builder, number),
            complex::ImOp::create(builder, number)};
  if (lanes)
    return {builder.createOrFold<vector::ShapeCastOp>(
        cast<VectorType>(like(element)), number)};
  return {number};
}

Values ScaledBuilder::multiplyParts(ValueRange lhs, ValueRange rhs) {
  if (lhs.size() == 1)
    return {arith::MulFOp::create(builder, lhs[0], rhs[0])};
  Value left = complex::CreateOp::create(builder, type, lhs[0], lhs[1]);
  Value right = complex::CreateOp::create(builder, type, rhs[0], rhs[1]);
  return split(complex::MulOp::create(builder, left, right));
}

Value ScaledBuilder::pack(const Scaled &number) {
  Values fields{number.exponent, number.lowest};
  llvm::append_range(fields, number.parts);
  return packTuple(builder, fields);
}

Scaled ScaledBuilder::unpack(Value packed) {
  Values fields = unpackTuple(
      builder, packed, cast<LLVM::LLVMStructType>(packed.getType()).getBody());
  return {Values(llvm::drop_begin(fields, 2)), fields[0], fields[1]};
}

Value ScaledBuilder::lift(Value factor) {
  Values parts = split(factor);
  return pack({parts, integer(0), getExponent(parts)});
}

Value ScaledBuilder::multiply(Value lhs, Value rhs) {
  Scaled left = unpack(lhs), right = unpack(rhs);
  Value leftSize = getExponent(left.parts);
  Value lowest = arith::MinSIOp::create(
      builder, left.lowest, add(add(left.exponent, leftSize), right.lowest));
  Value exponent = add(left.exponent, right.exponent);
  Values plain = multiplyParts(left.parts, right.parts);

  auto keep = [&]() -> Values { return {pack({plain, exponent, lowest})}; };
  auto rescale = [&]() -> Values {
    Value rightSize = getExponent(right.parts);
    auto normalize = [&](ValueRange parts, Value size) {
      return scale(parts, arith::SubIOp::create(builder, integer(0), size));
    };
    Values first = normalize(left.parts, leftSize);
    return {pack({multiplyParts(first, normalize(right.parts, rightSize)),
                  add(exponent, add(leftSize, rightSize)), lowest})};
  };
  if (lanes)
    return rescale().front();
  Value size = getExponent(plain);
  Value isNormal = arith::CmpIOp::create(builder, CmpIPredicate::ult,
                                         add(size, integer(maxExponent - 1)),
                                         integer(2 * maxExponent));
  Value isUsual = LLVM::ExpectOp::create(
      builder, isNormal, arith::ConstantIntOp::create(builder, 1, /*width=*/1));
  return createIf(builder, builder.getLoc(), isUsual, keep, rescale).front();
}

Value ScaledBuilder::round(Value product) {
  Scaled number = unpack(product);
  // Where the serial loop may get stuck at zero, no later factor overflows it.
  Value mayVanish = isLess(number.lowest, 1 - maxExponent);
  Value fits =
      isLess(add(getExponent(number.parts), number.exponent), maxExponent + 1);
  Value exponent = arith::SelectOp::create(
      builder, mayVanish,
      arith::SelectOp::create(builder, fits, number.exponent,
                              integer(-3 * maxExponent)),
      number.exponent);
  Values parts = scale(number.parts, exponent);
  if (isa<ComplexType>(type))
    return complex::CreateOp::create(builder, type, parts[0], parts[1]);
  if (lanes)
    return builder.createOrFold<vector::ShapeCastOp>(cast<VectorType>(type),
                                                     parts[0]);
  return parts[0];
}

/// The loop's results change their types in place.
static void scaleProduct(scf::ParallelOp loop, unsigned number) {
  scf::ReduceOp reduce = getReduceOp(loop);
  OpResult result = loop->getResult(number);
  ImplicitLocOpBuilder builder(loop.getLoc(), loop);
  ScaledBuilder scaled(builder, result.getType());
  OpOperand &init = loop.getInitValsMutable()[number];
  init.set(scaled.lift(init.get()));
  builder.setInsertionPoint(reduce);
  reduce->setOperand(number, scaled.lift(reduce->getOperand(number)));

  Region &reduction = reduce.getReductions()[number];
  JtpptOp target = getJoinTarget(reduction);
  Block *body = target.getBody();
  body->clear();
  for (Value value : std::initializer_list<Value>{
           reduction.getArgument(0), reduction.getArgument(1),
           body->getArgument(0), body->getArgument(1), target, result})
    value.setType(init.get().getType());
  target.setPolicy(JoinPolicy::Assoc);
  builder.setInsertionPointToStart(body);
  YieldOp::create(builder,
                  scaled.multiply(body->getArgument(0), body->getArgument(1)));

  SmallVector<OpOperand *> uses(llvm::make_pointer_range(result.getUses()));
  builder.setInsertionPointAfter(loop);
  Value rounded = scaled.round(result);
  for (OpOperand *use : uses)
    use->set(rounded);
}

void tpal::scaleProducts(scf::ParallelOp loop) {
  for (Region &reduction : getReduceOp(loop).getReductions())
    if (isProduct(reduction))
      scaleProduct(loop, reduction.getRegionNumber());
}
