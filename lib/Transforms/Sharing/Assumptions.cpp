//===- Assumptions.cpp - Test what a proof assumed ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Transforms/Sharing/Assumptions.h"

#include "TPAL/Analysis/Effects.h"
#include "TPAL/Dialect/Transforms/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::tpal;

using arith::CmpIPredicate;

namespace {
class TestBuilder {
public:
  TestBuilder(ImplicitLocOpBuilder &builder, const Footprint &footprint)
      : builder(builder), footprint(footprint),
        // The bounds of a loop may be as large as an index.
        wide(builder.getIntegerType(128)) {}

  Value arises(const Facts &hazard);
  Value overlap(Value first, Value second, bool mayBeSame);
  Value isHeld(Value array) {
    return IsHeldOp::create(builder, getArray(array));
  }
  Value descends(Value array, const Assumptions::Ascent &ascent);

  Value either(Value lhs, Value rhs) {
    return builder.createOrFold<arith::OrIOp>(lhs, rhs);
  }
  Value boolean(bool value) {
    return createBool(builder, builder.getLoc(), value);
  }

private:
  Value constant(int64_t number) {
    return arith::ConstantIntOp::create(builder, wide,
                                        APInt(128, number, /*isSigned=*/true));
  }
  Value widen(Value integer);
  Value evaluate(const Polynomial &polynomial);
  /// A global may have been named only within the scope.
  Value getArray(Value root) {
    auto global = root.getDefiningOp<memref::GetGlobalOp>();
    return global ? builder.clone(*global)->getResult(0) : root;
  }

  ImplicitLocOpBuilder &builder;
  const Footprint &footprint;
  Type wide;
};
} // namespace

Value TestBuilder::widen(Value integer) {
  if (integer.getType().isIndex())
    return arith::IndexCastOp::create(builder, wide, integer);
  if (integer.getType().isInteger(1))
    return arith::ExtUIOp::create(builder, wide, integer);
  return arith::ExtSIOp::create(builder, wide, integer);
}

Value TestBuilder::evaluate(const Polynomial &polynomial) {
  Value sum = constant(0);
  for (const auto &[monomial, coefficient] : polynomial.getTerms()) {
    Value term = constant(static_cast<int64_t>(coefficient));
    for (Symbol symbol : monomial) {
      const Symbols::Meaning &meaning = footprint.symbols[symbol];
      Value factor = meaning.value;
      if (meaning.dim)
        factor = memref::DimOp::create(builder, factor, *meaning.dim);
      term = builder.createOrFold<arith::MulIOp>(widen(factor), term);
    }
    sum = builder.createOrFold<arith::AddIOp>(term, sum);
  }
  return sum;
}

Value TestBuilder::arises(const Facts &hazard) {
  Value all = boolean(true);
  for (const Polynomial &fact : hazard) {
    Value value = evaluate(fact);
    all = builder.createOrFold<arith::AndIOp>(
        arith::CmpIOp::create(builder, CmpIPredicate::sge, value, constant(0)),
        all);
  }
  return all;
}

Value TestBuilder::overlap(Value first, Value second, bool mayBeSame) {
  first = getArray(first);
  Value shared = OverlapOp::create(
      builder, first, second ? getArray(second) : nullptr, mayBeSame);
  // If they are the same, that array has not been tested yet.
  if (mayBeSame && !hasDistinctElements(first))
    return either(shared, overlap(first, nullptr, false));
  return shared;
}

Value TestBuilder::descends(Value array, const Assumptions::Ascent &ascent) {
  Location loc = builder.getLoc();
  IndexBuilder index(builder, loc);
  array = getArray(array);
  Value size = widen(memref::DimOp::create(builder, array, 0));
  Value lastIteration = arith::SubIOp::create(
      builder,
      widen(index.tripCount(getLoopRanges(footprint.getScope()).front())),
      constant(1));
  Value first = size, last = constant(0);
  for (const Polynomial &offset : ascent.firsts)
    first = arith::MinSIOp::create(builder, first, evaluate(offset));
  for (const auto &[offset, stride] : ascent.lasts) {
    Value span =
        arith::MulIOp::create(builder, lastIteration, constant(stride));
    last = arith::MaxSIOp::create(
        builder, last, arith::AddIOp::create(builder, span, evaluate(offset)));
  }
  first = arith::MaxSIOp::create(builder, first, constant(0));
  last = arith::MinSIOp::create(
      builder, last, arith::SubIOp::create(builder, size, constant(1)));

  Value one = index.constant(1);
  auto narrow = [&](Value bound) -> Value {
    return arith::IndexCastOp::create(builder, builder.getIndexType(), bound);
  };
  auto compareNext = [&](Value position,
                         ValueRange found) -> SmallVector<Value> {
    Value own = memref::LoadOp::create(builder, array, position);
    Value next =
        memref::LoadOp::create(builder, array, index.add(position, one));
    return {
        either(arith::CmpIOp::create(builder, CmpIPredicate::sgt, own, next),
               found.front())};
  };
  Value lower = narrow(first), upper = narrow(last);
  auto isNegative = [&]() -> SmallVector<Value> {
    Value least = widen(memref::LoadOp::create(builder, array, lower));
    return {
        arith::CmpIOp::create(builder, CmpIPredicate::slt, least, constant(0))};
  };
  Value fails = boolean(false);
  if (ascent.isNatural)
    fails = createIf(
                builder, loc,
                arith::CmpIOp::create(builder, CmpIPredicate::sle, first, last),
                isNegative, [&] { return SmallVector<Value>{fails}; })
                .front();
  return createFor(builder, loc, lower, upper, one, fails, compareNext)
      .getResult(0);
}

Value tpal::createTest(ImplicitLocOpBuilder &builder,
                       const Assumptions &assumptions,
                       const Footprint &footprint) {
  TestBuilder test(builder, footprint);
  Value fails = test.boolean(false);
  for (const Facts &hazard : assumptions.hazards)
    fails = test.either(test.arises(hazard), fails);
  for (auto [arrays, mayBeSame] : assumptions.apart)
    fails = test.either(test.overlap(arrays.first, arrays.second, mayBeSame),
                        fails);
  for (Value array : assumptions.unheld)
    fails = test.either(test.isHeld(array), fails);
  for (const auto &[array, ascent] : assumptions.ascents)
    fails = test.either(test.descends(array, ascent), fails);
  return builder.createOrFold<arith::XOrIOp>(fails, test.boolean(true));
}
