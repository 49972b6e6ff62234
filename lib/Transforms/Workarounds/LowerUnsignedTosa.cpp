//===- LowerUnsignedTosa.cpp - TOSA ops on unsigned integers --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Most of upstream's lowering takes an unsigned integer to be signed: a cast
// extends its sign, and a clamp to 200 is one to -56.
//
//===----------------------------------------------------------------------===//

#include "TPAL/Transforms/Workarounds/Passes.h"

#include "TPAL/Transforms/Utils.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_LOWERUNSIGNEDTOSAPASS
#include "TPAL/Transforms/Workarounds/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;
using namespace mlir::tpal;

static bool isUnsigned(Type type) {
  return getElementTypeOrSelf(type).isUnsignedInteger();
}

static Type dropSign(Type type) {
  return type.isUnsignedInteger()
             ? IntegerType::get(type.getContext(), type.getIntOrFloatBitWidth())
             : type;
}

/// `compute` takes and returns signless integers.
static void
replaceWithMap(Operation *op,
               function_ref<Value(ImplicitLocOpBuilder &, Value)> compute) {
  IRRewriter rewriter(op);
  Location loc = op->getLoc();
  Value input = op->getOperand(0);
  Type type = op->getResult(0).getType(), element = getElementTypeOrSelf(type);
  auto buildBody = [&](OpBuilder &nested, Location, ValueRange elements) {
    ImplicitLocOpBuilder body(loc, nested);
    auto view = [&](Value value, Type as) {
      SmallVector<Value, 1> same;
      body.createOrFold<UnrealizedConversionCastOp>(same, as, value);
      return same.front();
    };
    Value bits = view(elements.front(), dropSign(elements.front().getType()));
    linalg::YieldOp::create(body, view(compute(body, bits), element));
  };
  Value empty = tensor::EmptyOp::create(
      rewriter, loc, tensor::getMixedSizes(rewriter, loc, input), element);
  auto map = linalg::MapOp::create(rewriter, loc, input, empty, buildBody);
  rewriter.replaceOp(
      op, rewriter.createOrFold<tensor::CastOp>(loc, type, map->getResult(0)));
}

static void lowerClamp(tosa::ClampOp clamp) {
  replaceWithMap(clamp, [&](ImplicitLocOpBuilder &body, Value x) -> Value {
    auto get = [&](Attribute bound) {
      return arith::ConstantIntOp::create(body, x.getType(),
                                          cast<IntegerAttr>(bound).getValue());
    };
    x = arith::MaxUIOp::create(body, x, get(clamp.getMinVal()));
    return arith::MinUIOp::create(body, x, get(clamp.getMaxVal()));
  });
}

static void lowerCast(tosa::CastOp op) {
  Type type = dropSign(getElementTypeOrSelf(op));
  replaceWithMap(op, [&](ImplicitLocOpBuilder &body, Value x) -> Value {
    if (!type.isInteger(1))
      return convertScalarToDtype(body, op.getLoc(), x, type,
                                  isUnsigned(op.getInput().getType()));
    return arith::CmpIOp::create(
        body, arith::CmpIPredicate::ne, x,
        arith::ConstantIntOp::create(body, x.getType(), 0));
  });
}

static LogicalResult lower(Operation *op) {
  using namespace tosa;
  if (!isa_and_present<TosaDialect>(op->getDialect()) ||
      (llvm::none_of(op->getOperandTypes(), isUnsigned) &&
       llvm::none_of(op->getResultTypes(), isUnsigned)))
    return success();
  // These only move elements, or else heed the sign.
  if (isa<ConcatOp, ConstOp, GatherOp, IdentityOp, IfOp, MaxPool2dOp, PadOp,
          RescaleOp, ReshapeOp, ReverseOp, ScatterOp, SelectOp, SliceOp, TileOp,
          TransposeOp, VariableReadOp, VariableWriteOp, WhileOp, YieldOp>(op))
    return success();
  if (auto clamp = dyn_cast<ClampOp>(op))
    lowerClamp(clamp);
  else if (isa<CastOp>(op) &&
           getElementTypeOrSelf(op->getOperand(0)).isInteger())
    lowerCast(cast<CastOp>(op));
  else
    return refuse(op) << "on unsigned integers; use signed ones, and convert "
                         "with 'tosa.rescale' or 'tosa.cast'";
  return success();
}

namespace {
struct LowerUnsignedTosaPass
    : tpal::impl::LowerUnsignedTosaPassBase<LowerUnsignedTosaPass> {
  void runOnOperation() override {
    auto visit = [](Operation *op) { return WalkResult(lower(op)); };
    if (getOperation()->walk(visit).wasInterrupted())
      signalPassFailure();
  }
};
} // namespace
