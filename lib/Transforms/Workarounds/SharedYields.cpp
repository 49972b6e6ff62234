//===- SharedYields.cpp - Aliases that the analysis misses ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// One-Shot Analysis takes the arguments of a loop, and the results of a call,
// to be writable and apart from each other. After these, they are not:
//
//   return %t, %t
//   scf.yield %t, %t
//   scf.yield %constant
//   scf.yield %outer        // in an scf.while
//
// Nor does it see that a result of an scf.index_switch is what a case yields.
// And where it does see a conflict, it cannot copy an unranked tensor.
//
//===----------------------------------------------------------------------===//

#include "TPAL/Transforms/Workarounds/SharedYields.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::bufferization;

void tpal::expandTensorSwitches(Operation *root) {
  root->walk([](scf::IndexSwitchOp op) {
    if (llvm::none_of(op.getResultTypes(), llvm::IsaPred<TensorType>))
      return;
    ImplicitLocOpBuilder builder(op.getLoc(), op);
    Region *rest = &op.getDefaultRegion();
    // The switch is left with only a default, which holds the chain.
    for (auto [value, region] :
         llvm::zip_equal(op.getCases(), op.getCaseRegions())) {
      Region others;
      others.takeBody(*rest);
      builder.createBlock(rest);
      Value isChosen =
          arith::CmpIOp::create(builder, arith::CmpIPredicate::eq, op.getArg(),
                                arith::ConstantIndexOp::create(builder, value));
      auto branch = scf::IfOp::create(builder, op.getResultTypes(), isChosen);
      branch.getThenRegion().takeBody(region);
      branch.getElseRegion().takeBody(others);
      scf::YieldOp::create(builder, branch.getResults());
    }
    IRRewriter rewriter(op);
    Operation *yield = rest->front().getTerminator();
    rewriter.inlineBlockBefore(&rest->front(), op);
    rewriter.replaceOp(op, yield->getOperands());
    rewriter.eraseOp(yield);
  });
}

/// Whether `use` neither writes its tensor nor passes it on.
static bool onlyLooks(OpOperand &use, const AnalysisState &state) {
  Operation *user = use.getOwner();
  if (user->hasTrait<OpTrait::IsTerminator>())
    return false;
  if (isa<UnrankedTensorType>(use.get().getType()))
    return llvm::none_of(user->getResultTypes(), llvm::IsaPred<TensorType>);
  return !isa<CallOpInterface>(user) && !state.bufferizesToMemoryWrite(use) &&
         state.getAliasingValues(use).getNumAliases() == 0;
}

void tpal::isolateUnrankedTensors(Operation *root,
                                  const BufferizationOptions &options) {
  AnalysisState state(options);
  root->walk([&](tensor::CastOp cast) {
    bool losesRank = cast.getSource().getType().hasRank();
    if (losesRank == cast.getType().hasRank() ||
        llvm::all_of(cast->getUses(),
                     [&](OpOperand &use) { return onlyLooks(use, state); }))
      return;
    OpBuilder builder(cast);
    if (!losesRank)
      builder.setInsertionPointAfter(cast);
    Value ranked = losesRank ? cast.getSource() : cast.getResult();
    auto copy = AllocTensorOp::create(
        builder, cast.getLoc(), llvm::cast<RankedTensorType>(ranked.getType()),
        ValueRange(), ranked);
    if (losesRank)
      cast.getSourceMutable().assign(copy);
    else
      ranked.replaceAllUsesExcept(copy, copy);
  });
}

/// Whether `tensor` may be read-only, or have a buffer from outside `body`.
static bool isBorrowed(Value tensor, Region &body,
                       const OneShotAnalysisState &analysis) {
  bool borrowed = false;
  analysis.applyOnAliases(tensor, [&](Value alias) {
    borrowed |= !body.isAncestor(alias.getParentRegion()) ||
                !analysis.isWritable(alias);
  });
  return borrowed;
}

/// Whether a loop yields in the place of an argument that same buffer.
static bool staysInPlace(OpOperand &operand,
                         const OneShotAnalysisState &analysis) {
  Block *body = operand.getOwner()->getBlock();
  unsigned index =
      operand.getOperandNumber() + isa<scf::ForOp>(body->getParentOp());
  return index < body->getNumArguments() &&
         isa<TensorType>(body->getArgument(index).getType()) &&
         analysis.areEquivalentBufferizedValues(operand.get(),
                                                body->getArgument(index));
}

SmallVector<OpOperand *>
tpal::findSharedYields(Operation *root, const OneShotAnalysisState &analysis) {
  SmallVector<OpOperand *> shared;
  root->walk([&](Operation *exit) {
    bool isInLoop = isa<scf::YieldOp>(exit) &&
                    isa<scf::ForOp, scf::WhileOp>(exit->getParentOp());
    if (!isInLoop && !isa<func::ReturnOp>(exit))
      return;
    SmallVector<Value> kept;
    SmallVector<OpOperand *> others;
    for (OpOperand &operand : exit->getOpOperands()) {
      if (!isa<TensorType>(operand.get().getType()))
        continue;
      // An unranked tensor is never written.
      if (isa<UnrankedTensorType>(operand.get().getType()) ||
          (isInLoop && staysInPlace(operand, analysis)))
        kept.push_back(operand.get());
      else
        others.push_back(&operand);
    }
    for (OpOperand *operand : others) {
      Value tensor = operand->get();
      auto isAlias = [&](Value other) {
        return analysis.areAliasingBufferizedValues(tensor, other);
      };
      if (llvm::any_of(kept, isAlias) ||
          (isInLoop && isBorrowed(tensor, *exit->getParentRegion(), analysis)))
        shared.push_back(operand);
      else
        kept.push_back(tensor);
    }
  });
  return shared;
}
