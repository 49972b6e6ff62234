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
#include "TPAL/Dialect/Transforms/LoopHints.h"
#include "TPAL/Dialect/Transforms/Utils.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/InferIntRangeInterface.h"
#include "mlir/Transforms/RegionUtils.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_OPTIMIZECHECKSPASS
#include "TPAL/Transforms/Safety/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;
using namespace mlir::tpal;

static bool isCheck(Operation *op) { return isa<cf::AssertOp, CheckOp>(op); }

namespace {
/// Upstream's rules for the ranges of integers, applied only where asked. Its
/// data-flow analysis would visit the whole function.
class Ranges {
public:
  ConstantIntRanges get(Value value);

private:
  DenseMap<Value, ConstantIntRanges> known;
};
} // namespace

ConstantIntRanges Ranges::get(Value value) {
  if (auto found = known.find(value); found != known.end())
    return found->second;
  auto range = ConstantIntRanges::maxRange(
      ConstantIntRanges::getStorageBitwidth(value.getType()));
  auto op = value.getDefiningOp<InferIntRangeInterface>();
  auto isScalar = [](Type type) { return type.isIntOrIndex(); };
  if (op && isa<arith::ArithDialect>(op->getDialect()) &&
      llvm::all_of(op->getOperandTypes(), isScalar)) {
    op.inferResultRanges(
        llvm::map_to_vector(op->getOperands(),
                            [&](Value each) { return get(each); }),
        [&](Value result, const ConstantIntRanges &inferred) {
          if (result == value)
            range = inferred;
        });
  } else if (auto argument = dyn_cast<BlockArgument>(value)) {
    SmallVector<LoopRange> loops =
        getLoopRanges(argument.getOwner()->getParentOp());
    if (unsigned dim = argument.getArgNumber();
        dim < loops.size() && !loops[dim].isUnsigned) {
      APInt least = get(loops[dim].lower).smin(),
            end = get(loops[dim].upper).smax();
      if (least.slt(end))
        range = ConstantIntRanges::fromSigned(least, end - 1);
    }
  }
  return known.try_emplace(value, range).first->second;
}

/// Whether `loop` holds no loop that LLVM will not unroll.
static bool isInnermost(Operation *loop) {
  return !contains(loop, [&](Operation *op) {
    return op != loop && isa<LoopLikeOpInterface>(op) &&
           !RangeTest::isShortLoop(op);
  });
}

/// Runs `loop` only if `test` holds, and else a copy of it as it is now.
static void addColdCopy(Operation *loop, Value test) {
  ImplicitLocOpBuilder builder(loop->getLoc(), loop);
  Value usually = LLVM::ExpectOp::create(
      builder, test, arith::ConstantIntOp::create(builder, 1, /*width=*/1));
  auto branch = scf::IfOp::create(builder, loop->getResultTypes(), usually,
                                  /*addThenBlock=*/true, /*addElseBlock=*/true);
  loop->replaceAllUsesWith(branch);
  builder.setInsertionPointToStart(branch.elseBlock());
  Operation *copy = builder.clone(*loop);
  if (auto serial = dyn_cast<scf::ForOp>(copy))
    keepScalar(serial);
  scf::YieldOp::create(builder, copy->getResults());
  builder.setInsertionPointToStart(branch.thenBlock());
  loop->moveBefore(scf::YieldOp::create(builder, loop->getResults()));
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
    for (Operation *loop : loops)
      optimize(loop);
  }

private:
  void optimize(Operation *loop);
};
} // namespace

void OptimizeChecksPass::optimize(Operation *loop) {
  Ranges ranges;
  SmallVector<Operation *> checks;
  loop->walk([&](Operation *op) {
    if (!isCheck(op))
      return;
    if (ranges.get(op->getOperand(0)).umin().isZero())
      return checks.push_back(op);
    op->erase();
    ++numRemoved;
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
  if (Value holds = test.getTest())
    addColdCopy(loop, holds);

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
  }
}
