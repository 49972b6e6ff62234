//===- RarePoints.cpp - Points for loops that seldom recur ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Dialect/Transforms/RarePoints.h"

#include "TPAL/Dialect/Transforms/Utils.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Interfaces/CallInterfaces.h"

using namespace mlir;
using namespace mlir::tpal;

constexpr StringLiteral kForLongLoopsAttrName = "tpal.for_long_loops";

/// A loop of at most so many tests answers promptly without a point of its own.
constexpr uint64_t kShortLoop = 64;

/// Beside more ops than this a poll is cheap.
constexpr unsigned kMaxTestOps = 24;

static bool mayTakeLong(Operation *op) {
  return contains(op,
                  llvm::IsaPred<CallOpInterface, LoopLikeOpInterface, ParOp>);
}

void tpal::movePointIntoBranch(scf::ParallelOp loop) {
  Block &body = *loop.getBody();
  if (!llvm::hasNItemsOrLess(body, kMaxTestOps))
    return;
  SmallVector<Block *> branches;
  for (Operation &op : body) {
    if (!mayTakeLong(&op))
      continue;
    if (!isa<scf::IfOp>(op))
      return;
    for (Region &region : op.getRegions())
      if (llvm::any_of(llvm::make_pointer_range(region.getOps()), mayTakeLong))
        branches.push_back(&region.front());
  }
  // The body is going to be copied.
  if (branches.size() != 1 ||
      contains(branches.front()->getParentOp(),
               llvm::IsaPred<LoopLikeOpInterface, ParOp>))
    return;

  for (PrpptOp point : body.getOps<PrpptOp>())
    point->setAttr(kForLongLoopsAttrName, UnitAttr::get(loop.getContext()));
  // A recursion comes back to this loop, which polls as it starts.
  auto function = loop->getParentOfType<func::FuncOp>();
  if (function && !contains(loop, [&](Operation *op) {
        auto call = dyn_cast<func::CallOp>(op);
        return isa<CallOpInterface>(op) &&
               !(call && call.getCallee() == function.getName());
      }))
    return;
  OpBuilder builder = OpBuilder::atBlockBegin(branches.front());
  PrpptOp::create(builder, loop.getLoc());
}

Value tpal::guardPointsForLongLoops(LoopOp loop) {
  // Records are lowered after the loop, and could not be copied with it.
  if (contains(loop, llvm::IsaPred<JrallocOp>))
    return nullptr;
  for (PrpptOp point : loop.getOps<PrpptOp>()) {
    if (!point->hasAttr(kForLongLoopsAttrName))
      continue;
    OpBuilder builder(loop);
    IndexBuilder index(builder, loop.getLoc());
    Value isLong = index.less(index.constant(kShortLoop),
                              index.sub(loop.getEnd(), loop.getBegin()));
    builder.setInsertionPoint(point);
    auto branch = scf::IfOp::create(builder, loop.getLoc(), isLong,
                                    /*withElseRegion=*/false);
    point->moveBefore(branch.thenYield());
    return isLong;
  }
  return nullptr;
}

void tpal::unswitch(Operation *op, Value condition) {
  IRRewriter rewriter(op);
  auto createVersion = [&](bool value) -> SmallVector<Value> {
    IRMapping mapping;
    mapping.map(condition, createBool(rewriter, op->getLoc(), value));
    return rewriter.clone(*op, mapping)->getResults();
  };
  rewriter.replaceOp(op, createIf(
                             rewriter, op->getLoc(), condition,
                             [&] { return createVersion(true); },
                             [&] { return createVersion(false); }));
}
