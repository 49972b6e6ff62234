//===- OptimizeChecks.cpp - Take checks out of loops ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//                                     scf.if (%lower >= 0 && %upper <= %n) {
//   scf.for %i = %lower to %upper {     scf.for %i { load %a[%i] }
//     tpal.check %i <u %n         =>  } else {
//     load %a[%i]                       scf.for %i { tpal.check; load %a[%i] }
//   }                                 }
//
// This runs after strip-mining, so only the strip that fails, or that comes
// near to failing, takes the slow way.
//
//===----------------------------------------------------------------------===//

#include "TPAL/Transforms/Safety/Passes.h"

#include "BatchChecks.h"
#include "TPAL/Analysis/Indices.h"
#include "TPAL/Analysis/Ranges.h"
#include "TPAL/Dialect/Transforms/LoopHints.h"
#include "TPAL/Dialect/Transforms/Utils.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/Utils/Utils.h"
#include "mlir/Transforms/RegionUtils.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_OPTIMIZECHECKSPASS
#include "TPAL/Transforms/Safety/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;
using namespace mlir::tpal;

constexpr size_t kMaxUnrolledOps = 20;
constexpr uint64_t kUnrollFactor = 4;

static bool isCheck(Operation *op) { return isa<cf::AssertOp, CheckOp>(op); }

/// Whether `loop` holds no loop that LLVM will not unroll.
static bool isInnermost(Operation *loop) {
  return !contains(loop, [&](Operation *op) {
    return op != loop && isa<LoopLikeOpInterface>(op) &&
           !RangeTest::isShortLoop(op);
  });
}

/// Whether `loop` does little but store, as a histogram does. Its branches then
/// take most of its time, and LLVM unrolls no loop that a check may leave.
static bool isTinyUpdate(scf::ForOp loop) {
  auto isCostly = [](Operation &op) {
    return op.getNumRegions() != 0 ||
           !(isPure(&op) || isa<CheckOp, memref::LoadOp, memref::StoreOp>(op));
  };
  return !loop.getUnsignedCmp() &&
         loop.getBody()->getOperations().size() <= kMaxUnrolledOps &&
         !loop.getOps<memref::StoreOp>().empty() &&
         llvm::none_of(*loop.getBody(), isCostly);
}

/// Turns
///
///   %i = select (%k < 0), %k + %n, %k;  tpal.check %i <u %n
///
/// into a branch on `%k <u %n`. An index that does not wrap then passes with
/// one comparison, and its access need not wait for a select.
static void branchOnWrap(CheckOp check) {
  auto compare = check.getCondition().getDefiningOp<arith::CmpIOp>();
  if (!compare || compare.getPredicate() != arith::CmpIPredicate::ult)
    return;
  Value wrapped = compare.getLhs();
  arith::CmpIOp sign = getSignTest(wrapped);
  if (!sign || isZeroInteger(wrapped.getDefiningOp()->getOperand(0)))
    return;
  ImplicitLocOpBuilder builder(check.getLoc(), check);
  Value isPlain = LLVM::ExpectOp::create(
      builder,
      arith::CmpIOp::create(builder, arith::CmpIPredicate::ult, sign.getLhs(),
                            compare.getRhs()),
      createBool(builder, check.getLoc(), true));
  auto keep = [&] { return SmallVector<Value>{sign.getLhs()}; };
  auto wrap = [&] {
    builder.clone(*check);
    return SmallVector<Value>{wrapped};
  };
  Value index = createIf(builder, check.getLoc(), isPlain, keep, wrap).front();
  wrapped.replaceUsesWithIf(index, [&](OpOperand &use) {
    Operation *user = check->getBlock()->findAncestorOpInBlock(*use.getOwner());
    return user && check->isBeforeInBlock(user);
  });
  check.erase();
}

namespace {
struct OptimizeChecksPass
    : tpal::impl::OptimizeChecksPassBase<OptimizeChecksPass> {
  void runOnOperation() override {
    SmallVector<Operation *> loops;
    getOperation().walk<WalkOrder::PreOrder>([&](LoopLikeOpInterface loop) {
      if (!contains(loop, isCheck))
        return WalkResult::skip();
      if (getLoopRanges(loop).empty() || !isInnermost(loop))
        return WalkResult::advance();
      loops.push_back(loop);
      return WalkResult::skip();
    });
    if (!loops.empty()) {
      Ranges ranges(getOperation());
      for (Operation *loop : loops)
        removeChecks(loop, ranges);
    }
    for (Operation *loop : loops)
      optimize(loop);
    getOperation().walk(branchOnWrap);
  }

private:
  void removeChecks(Operation *loop, const Ranges &ranges);
  void optimize(Operation *loop);
};
} // namespace

void OptimizeChecksPass::removeChecks(Operation *loop, const Ranges &ranges) {
  loop->walk([&](Operation *op) {
    if (isCheck(op) && ranges.get(op->getOperand(0)).umin().isOne()) {
      op->erase();
      ++numRemoved;
    }
  });
}

void OptimizeChecksPass::optimize(Operation *loop) {
  SmallVector<Operation *> checks;
  loop->walk([&](Operation *op) {
    if (isCheck(op))
      checks.push_back(op);
  });
  if (checks.empty() || RangeTest::isShortLoop(loop))
    return;
  if (auto parallel = dyn_cast<scf::ParallelOp>(loop);
      parallel && !loop->hasAttr(kLanesAttrName))
    loop = convertToForNest(parallel);

  RangeTest test(loop);
  SmallVector<Operation *> hoisted, left;
  for (Operation *check : checks)
    (test.assume(check->getOperand(0)) ? hoisted : left).push_back(check);
  std::optional<CheckBatch> batch = CheckBatch::find(loop, left, test);
  if (Value holds = test.getTest()) {
    Operation *copy = OpBuilder(loop).clone(*loop);
    if (auto serial = dyn_cast<scf::ForOp>(copy))
      keepScalar(serial);
    chooseBetween(holds, loop, copy);
  }

  OpBuilder builder(loop);
  for (auto [condition, holds] : test.getDecided())
    replaceAllUsesInRegionWith(condition,
                               arith::ConstantIntOp::create(
                                   builder, loop->getLoc(), holds, /*width=*/1),
                               loop->getRegion(0));
  for (Operation *check : hoisted)
    check->erase();
  numHoisted += hoisted.size();
  if (batch) {
    batch->apply();
    numBatched += left.size();
  } else if (auto serial = dyn_cast<scf::ForOp>(loop);
             serial && !left.empty() && isTinyUpdate(serial)) {
    // Upstream takes the bounds to be in order.
    builder.setInsertionPoint(serial);
    serial.setUpperBound(arith::MaxSIOp::create(builder, serial.getLoc(),
                                                serial.getLowerBound(),
                                                serial.getUpperBound()));
    (void)loopUnrollByFactor(serial, kUnrollFactor);
  }
}
