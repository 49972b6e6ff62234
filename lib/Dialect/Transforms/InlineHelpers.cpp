//===- InlineHelpers.cpp - Small callees of parallel loops ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Dialect/Transforms/Passes.h"
#include "TPAL/Dialect/Transforms/Utils.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Transforms/LoopInvariantCodeMotionUtils.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_INLINEHELPERSPASS
#include "TPAL/Dialect/Transforms/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;
using namespace mlir::tpal;

/// The most ops in a helper, with those of its callees. It bounds the growth of
/// code at each call.
static constexpr unsigned kMaxHelperOps = 64;

/// Whether `function` asks for something that its inlined body would lose.
static bool hasOwnAttributes(func::FuncOp function) {
  return function.getNoInline() || function.getArgAttrs() ||
         function.getResAttrs() || !function->getDiscardableAttrs().empty();
}

/// Whether `op` has no estimate of effort, wherever it stands.
static bool isUnbounded(Operation *op) {
  return op->getNumSuccessors() != 0 ||
         (isa_and_present<TPALDialect>(op->getDialect()) &&
          !isa<AppendOp, BroadcastOp, CheckOp, FitsOp, FoldOp, OverlapOp,
               ReshapeOp, ScanOp, UpdateOp>(op) &&
          !isa<FoldOp, ScanOp, UpdateOp>(op->getParentOp())) ||
         (isa<LoopLikeOpInterface>(op) && getLoopRanges(op).empty());
}

/// Returns the callee of `op` if that is a helper of at most `budget` ops, and
/// takes them from the budget. So a recursion runs out of it.
static func::FuncOp getHelper(Operation *op, unsigned &budget,
                              SymbolTableCollection &symbols) {
  auto call = dyn_cast<func::CallOp>(op);
  if (!call || call.getNoInline())
    return nullptr;
  auto callee =
      symbols.lookupNearestSymbolFrom<func::FuncOp>(call, call.getCalleeAttr());
  if (!callee || !callee.getBody().hasOneBlock() || hasOwnAttributes(callee) ||
      !isa<func::ReturnOp>(callee.front().getTerminator()))
    return nullptr;

  WalkResult walk = callee.front().walk([&](Operation *nested) {
    if (nested->hasTrait<OpTrait::ConstantLike>())
      return WalkResult::advance();
    // A callee's allocas end when it returns.
    if (budget == 0 || isUnbounded(nested) || allocatesOnStack(nested))
      return WalkResult::interrupt();
    --budget;
    return isa<CallOpInterface>(nested) && !getHelper(nested, budget, symbols)
               ? WalkResult::interrupt()
               : WalkResult::advance();
  });
  return walk.wasInterrupted() ? nullptr : callee;
}

/// Inlines one level of helpers, and returns how many.
static unsigned inlineLevel(Operation *nest, SymbolTableCollection &symbols) {
  SmallVector<std::pair<func::CallOp, func::FuncOp>> calls;
  nest->walk([&](func::CallOp call) {
    unsigned budget = kMaxHelperOps;
    if (func::FuncOp helper = getHelper(call, budget, symbols))
      calls.emplace_back(call, helper);
  });
  for (auto [call, helper] : calls)
    inlineCall(call, helper);
  return calls.size();
}

unsigned tpal::inlineHelpers(Operation *nest, SymbolTableCollection &symbols) {
  unsigned count = 0;
  while (unsigned inLevel = inlineLevel(nest, symbols))
    count += inLevel;
  // A helper reads its memrefs' sizes anew; a strip needs them on entry.
  if (count != 0)
    nest->walk([](LoopLikeOpInterface loop) { moveLoopInvariantCode(loop); });
  return count;
}

namespace {
struct InlineHelpersPass
    : tpal::impl::InlineHelpersPassBase<InlineHelpersPass> {
  void runOnOperation() override {
    SmallVector<scf::ParallelOp> nests;
    getOperation().walk<WalkOrder::PreOrder>([&](scf::ParallelOp nest) {
      nests.push_back(nest);
      return WalkResult::skip();
    });

    SymbolTableCollection symbols;
    for (scf::ParallelOp nest : nests)
      numInlined += inlineHelpers(nest, symbols);
  }
};
} // namespace
