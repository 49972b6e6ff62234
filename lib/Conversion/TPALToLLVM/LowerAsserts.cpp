//===- LowerAsserts.cpp - Failing a call ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   cf.assert %ok, "no"   =>   scf.if not %ok { tpal_fail("f.mlir:2:3: ...") }
//
//===----------------------------------------------------------------------===//

#include "RuntimeABI.h"
#include "TPAL/Conversion/TPALToLLVM/Passes.h"
#include "TPAL/Dialect/IR/TPALOps.h"
#include "TPAL/Dialect/Transforms/Utils.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_LOWERASSERTSPASS
#include "TPAL/Conversion/TPALToLLVM/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;
using namespace mlir::tpal;

/// Replaces `op`, whose first operand must hold.
static void failUnless(Operation *op, function_ref<void(OpBuilder &)> fail) {
  OpBuilder builder(op);
  Location loc = op->getLoc();
  Value allOnes =
      LLVM::ConstantOp::create(builder, loc, builder.getI1Type(), 1);
  createUnlikelyIf(
      builder, loc,
      LLVM::XOrOp::create(builder, loc, op->getOperand(0), allOnes), fail);
  op->erase();
}

static void lower(cf::AssertOp assertion, RuntimeABI &runtime) {
  Location loc = assertion.getLoc();
  failUnless(assertion, [&](OpBuilder &builder) {
    std::string message = describePlace(loc) + "error: assertion failed: " +
                          assertion.getMsg().str();
    runtime.createCall(builder, loc, RuntimeFunction::Fail,
                       runtime.createString(builder, loc, message));
  });
}

static void lower(CheckOp check, RuntimeABI &runtime) {
  Location loc = check.getLoc();
  failUnless(check, [&](OpBuilder &builder) {
    SmallVector<Value> operands{
        runtime.createString(builder, loc, describePlace(loc) + "error: "),
        runtime.createString(builder, loc, check.getMessage())};
    for (Value value : check.getValues())
      operands.push_back(createCast(builder, loc, value, builder.getI64Type()));
    runtime.createCall(builder, loc, RuntimeFunction::FailWith, operands);
  });
}

static void lower(FitsOp fits) {
  ImplicitLocOpBuilder builder(fits.getLoc(), fits);
  Value overflows = LLVM::ExtractValueOp::create(
      builder,
      createWithOverflow(builder, fits.getKind(), fits.getLhs(), fits.getRhs()),
      1);
  Value allOnes = LLVM::ConstantOp::create(builder, builder.getI1Type(), 1);
  fits.replaceAllUsesWith(
      LLVM::XOrOp::create(builder, overflows, allOnes).getResult());
  fits.erase();
}

namespace {
struct LowerAssertsPass : tpal::impl::LowerAssertsPassBase<LowerAssertsPass> {
  void runOnOperation() override {
    RuntimeABI runtime(getOperation());
    getOperation().walk([&](Operation *op) {
      if (auto assertion = dyn_cast<cf::AssertOp>(op))
        lower(assertion, runtime);
      else if (auto check = dyn_cast<CheckOp>(op))
        lower(check, runtime);
      else if (auto fits = dyn_cast<FitsOp>(op))
        lower(fits);
    });
    if (runtime.hasFailed())
      signalPassFailure();
  }
};
} // namespace
