//===- ExchangeFloatBits.cpp - Atomic updates of floats -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Upstream lowers a memref.generic_atomic_rmw of a float to a
// compare-and-exchange of that float, but LLVM has those only for integers. So
// the op updates the float's bits instead.
//
//===----------------------------------------------------------------------===//

#include "TPAL/Transforms/Workarounds/Passes.h"

#include "TPAL/Transforms/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_EXCHANGEFLOATBITSPASS
#include "TPAL/Transforms/Workarounds/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;

static void updateBits(memref::GenericAtomicRMWOp op) {
  auto type = dyn_cast<FloatType>(op.getType());
  if (!type)
    return;
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  Type bits = builder.getIntegerType(type.getWidth());
  auto retype = [&](Value value) {
    builder.setInsertionPointAfterValue(value);
    value.setType(bits);
    auto number = arith::BitcastOp::create(builder, type, value);
    value.replaceAllUsesExcept(number, number);
  };
  // In the LLVM dialect, this cast is between equal types.
  op.getMemrefMutable().set(
      UnrealizedConversionCastOp::create(
          builder, tpal::withElement(op.getMemref().getType(), bits),
          op.getMemref())
          .getResult(0));
  retype(op.getCurrentValue());
  retype(op->getResult(0));
  Operation *yield = op.body().front().getTerminator();
  builder.setInsertionPoint(yield);
  yield->setOperand(
      0, arith::BitcastOp::create(builder, bits, yield->getOperand(0)));
}

namespace {
struct ExchangeFloatBitsPass
    : tpal::impl::ExchangeFloatBitsPassBase<ExchangeFloatBitsPass> {
  void runOnOperation() override {
    getOperation()->walk<WalkOrder::PreOrder>(updateBits);
  }
};
} // namespace
