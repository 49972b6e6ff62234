//===- ForwardArguments.cpp - Results that are arguments ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ForwardArguments.h"

#include "BufferUses.h"
#include "TPAL/Dialect/IR/TPALOps.h"
#include "TPAL/Transforms/Workarounds/Canonicalize.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;
using namespace mlir::tpal;

/// Returns another value that is the same as `result` after its op, or null.
static Value findEqualValue(OpResult result) {
  OpOperand &operand = getYieldOperand(result);
  if (operand.get().getParentBlock() != operand.getOwner()->getBlock())
    return operand.get();
  for (OpOperand &earlier : operand.getOwner()->getOpOperands().take_front(
           operand.getOperandNumber()))
    if (earlier.get() == operand.get())
      return getParResult(earlier);
  return nullptr;
}

/// Drops the memref results that are unused, come from above the op, or repeat
/// another.
static LogicalResult dropRedundantBuffers(ParOp par,
                                          PatternRewriter &rewriter) {
  for (OpResult result : par.getResults()) {
    if (!isa<BaseMemRefType>(result.getType()))
      continue;
    if (Value equal = findEqualValue(result))
      rewriter.replaceAllUsesWith(result, equal);
    if (!result.use_empty())
      continue;

    OpOperand &operand = getYieldOperand(result);
    Operation *yield = operand.getOwner();
    rewriter.modifyOpInPlace(
        yield, [&] { yield->eraseOperand(operand.getOperandNumber()); });
    SmallVector<Value> kept(par.getResults());
    llvm::erase(kept, result);
    auto smaller =
        ParOp::create(rewriter, par.getLoc(), ValueRange(kept).getTypes(),
                      par.getNumRegions());
    for (auto [from, to] :
         llvm::zip_equal(par.getBranches(), smaller.getBranches()))
      rewriter.inlineRegionBefore(from, to, to.end());
    rewriter.replaceAllUsesWith(kept, smaller.getResults());
    rewriter.eraseOp(par);
    return success();
  }
  return failure();
}

/// Returns the argument that `function` always returns at `index`, or null.
static BlockArgument getReturnedArgument(func::FuncOp function,
                                         unsigned index) {
  if (!function.getBody().hasOneBlock())
    return nullptr;
  auto exit = dyn_cast<func::ReturnOp>(function.front().getTerminator());
  if (!exit)
    return nullptr;
  Value result = exit.getOperand(index);
  while (auto cast = result.getDefiningOp<memref::CastOp>())
    result = cast.getSource();
  return dyn_cast<BlockArgument>(result);
}

static bool forwardInCalls(func::FuncOp function, const BufferFlow &flow) {
  bool changed = false;
  for (unsigned index : llvm::seq(function.getNumResults())) {
    if (!returnsTemporary(function, index))
      continue;
    BlockArgument argument = getReturnedArgument(function, index);
    Type type = function.getResultTypes()[index];
    if (!argument ||
        (argument.getType() != type &&
         !memref::CastOp::areCastCompatible(argument.getType(), type)))
      continue;
    for (func::CallOp call : flow.getCalls(function)) {
      OpBuilder builder(call);
      Value operand = call.getOperand(argument.getArgNumber());
      if (operand.getType() != type)
        operand = memref::CastOp::create(builder, call.getLoc(), type, operand);
      call.getResult(index).replaceAllUsesWith(operand);
    }
    function.removeResultAttr(
        index, StringAttr::get(function.getContext(), kTemporaryAttrName));
    changed = true;
  }
  return changed;
}

void tpal::forwardArguments(ModuleOp module) {
  // Not the whole canonicalizer, which would drop the marks of allocations.
  MLIRContext *context = module.getContext();
  RewritePatternSet set(context);
  scf::ForOp::getCanonicalizationPatterns(set, context);
  scf::IfOp::getCanonicalizationPatterns(set, context);
  scf::WhileOp::getCanonicalizationPatterns(set, context);
  set.add(dropRedundantBuffers);
  FrozenRewritePatternSet patterns = avoidFaultyPatterns(std::move(set));

  for (bool changed = true; changed;) {
    (void)applyPatternsGreedily(module, patterns);
    BufferFlow flow(module);
    changed = false;
    for (auto function : module.getOps<func::FuncOp>())
      changed |= forwardInCalls(function, flow);
  }
}
