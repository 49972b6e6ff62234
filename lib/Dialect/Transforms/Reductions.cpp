//===- Reductions.cpp - Splitting an scf.reduce ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Reductions.h"

#include "TPAL/Dialect/Transforms/Utils.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::tpal;

JtpptOp tpal::getJoinTarget(Region &reduction) {
  Block &block = reduction.front();
  auto target = dyn_cast<JtpptOp>(block.front());
  if (target && llvm::hasNItems(block, 2) &&
      llvm::equal(target.getOperands(), block.getArguments()) &&
      block.back().getOperand(0) == target.getResult())
    return target;
  return nullptr;
}

Value tpal::findCapturedBodyValue(Region &reduction) {
  SetVector<Value> captured;
  getUsedValuesDefinedAbove(reduction, captured);
  Block *body = reduction.getParentOp()->getBlock();
  for (Value value : captured)
    if (value.getParentBlock() == body)
      return value;
  return nullptr;
}

bool tpal::canSplitReductions(scf::ParallelOp loop) {
  return canLeaveTask(loop.getResultTypes()) &&
         llvm::all_of(getReduceOp(loop).getReductions(), [](Region &reduction) {
           return getJoinTarget(reduction) && !findCapturedBodyValue(reduction);
         });
}

static Value createCombination(OpBuilder &builder, Region &reduction, Value lhs,
                               Value rhs) {
  IRMapping mapping;
  mapping.map(reduction.getArguments(), ArrayRef{lhs, rhs});
  return builder.clone(*getJoinTarget(reduction), mapping)->getResult(0);
}

SmallVector<Value> tpal::createCombinations(OpBuilder &builder,
                                            scf::ReduceOp reduce,
                                            ValueRange lhs, ValueRange rhs) {
  SmallVector<Value> results;
  for (auto [reduction, left, right] :
       llvm::zip_equal(reduce.getReductions(), lhs, rhs))
    results.push_back(createCombination(builder, reduction, left, right));
  return results;
}

PartialFold::PartialFold(scf::ReduceOp reduce) : reduce(reduce) {
  for (Region &reduction : reduce.getReductions())
    accumulations.push_back(
        Accumulation::matchCombiner(*getJoinTarget(reduction).getBody()));
}

SmallVector<Value> PartialFold::createStart(OpBuilder &builder) const {
  Location loc = reduce.getLoc();
  SmallVector<Value> state;
  for (auto [known, type] :
       llvm::zip_equal(accumulations, reduce->getOperandTypes()))
    state.push_back(known ? known->createIdentity(builder, loc)
                          : ub::PoisonOp::create(builder, loc, type));
  if (needsFirstValue())
    state.push_back(arith::ConstantIntOp::create(builder, loc, 1, /*width=*/1));
  return state;
}

/// Returns the `scf.if` of the iteration that makes `value`, if it holds a call
/// and one branch yields a constant, as in a search. Such a loop never
/// vectorises.
static scf::IfOp getGuardedCall(Value value, Block *iteration) {
  auto branch = value.getDefiningOp<scf::IfOp>();
  if (!branch || branch->getBlock() != iteration || !value.hasOneUse())
    return nullptr;
  unsigned number = cast<OpResult>(value).getResultNumber();
  auto isConstant = [&](scf::YieldOp yield) {
    return matchPattern(yield.getOperand(number), m_Constant());
  };
  bool isGuard =
      isConstant(branch.thenYield()) || isConstant(branch.elseYield());
  return isGuard && contains(branch, llvm::IsaPred<CallOpInterface>) ? branch
                                                                     : nullptr;
}

/// Builds `partial (+) value`; within the branches of a guarded call, so that
/// an iteration that yields the identity does nothing.
static Value createAccumulation(OpBuilder &builder, Region &reduction,
                                Value partial, Value value) {
  scf::IfOp branch = getGuardedCall(value, builder.getInsertionBlock());
  if (!branch)
    return createCombination(builder, reduction, partial, value);
  for (scf::YieldOp yield : {branch.thenYield(), branch.elseYield()}) {
    OpBuilder nested(yield);
    OpOperand &own =
        yield->getOpOperand(cast<OpResult>(value).getResultNumber());
    own.set(createCombination(nested, reduction, partial, own.get()));
  }
  return value;
}

SmallVector<Value> PartialFold::createStep(OpBuilder &builder,
                                           ValueRange state) const {
  Location loc = reduce.getLoc();
  SmallVector<Value> next;
  for (auto [number, reduction] : llvm::enumerate(reduce.getReductions())) {
    Value partial = state[number], value = reduce->getOperand(number);
    if (accumulations[number]) {
      next.push_back(createAccumulation(builder, reduction, partial, value));
      continue;
    }
    auto ifFirst =
        scf::IfOp::create(builder, loc, value.getType(), state.back(),
                          /*withElseRegion=*/true);
    OpBuilder first = ifFirst.getThenBodyBuilder();
    scf::YieldOp::create(first, loc, value);
    OpBuilder later = ifFirst.getElseBodyBuilder();
    scf::YieldOp::create(later, loc,
                         createCombination(later, reduction, partial, value));
    next.push_back(ifFirst.getResult(0));
  }
  if (needsFirstValue())
    next.push_back(arith::ConstantIntOp::create(builder, loc, 0, /*width=*/1));
  return next;
}
