//===- GuardUnsignedLoops.cpp - Steps that look negative ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   scf.for unsigned %i = %lower to %upper step %c130 : i8 { ... }
//
// has no trips for upstream's canonicalizer, which reads the step as -126. It
// becomes
//
//   scf.while (%i = %lower) { %i < %upper } do { ...; scf.yield %i + %c130 }
//
//===----------------------------------------------------------------------===//

#include "TPAL/Conversion/LinalgToTPAL/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/PatternMatch.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_GUARDUNSIGNEDLOOPSPASS
#include "TPAL/Conversion/LinalgToTPAL/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;

static void rewriteAsWhile(scf::ForOp loop) {
  IRRewriter rewriter(loop);
  SmallVector<Value> inits = {loop.getLowerBound()};
  llvm::append_range(inits, loop.getInitArgs());
  auto buildTest = [&](OpBuilder &builder, Location loc, ValueRange carried) {
    Value inRange =
        arith::CmpIOp::create(builder, loc, arith::CmpIPredicate::ult,
                              carried.front(), loop.getUpperBound());
    scf::ConditionOp::create(builder, loc, inRange, carried);
  };
  auto replacement = scf::WhileOp::create(rewriter, loop.getLoc(),
                                          ValueRange(inits).getTypes(), inits,
                                          buildTest, /*afterBuilder=*/nullptr);

  Operation *yield = loop.getBody()->getTerminator();
  rewriter.setInsertionPoint(yield);
  Value next = arith::AddIOp::create(rewriter, loop.getLoc(),
                                     loop.getInductionVar(), loop.getStep());
  yield->insertOperands(0, next);
  replacement.getAfter().takeBody(loop.getRegion());
  rewriter.replaceOp(loop, replacement.getResults().drop_front());
}

namespace {
struct GuardUnsignedLoopsPass
    : tpal::impl::GuardUnsignedLoopsPassBase<GuardUnsignedLoopsPass> {
  void runOnOperation() override {
    getOperation().walk([](scf::ForOp loop) {
      std::optional<APInt> step = loop.getConstantStep();
      if (loop.getUnsignedCmp() && step && step->isNegative())
        rewriteAsWhile(loop);
    });
  }
};
} // namespace
