//===- Reductions.cpp - Splitting an scf.reduce ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Dialect/Transforms/Reductions.h"

#include "TPAL/Dialect/Transforms/Utils.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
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
static scf::IfOp getGuardedCall(Value value, Block *iteration,
                                bool isOnlyReduced) {
  auto branch = value.getDefiningOp<scf::IfOp>();
  if (!branch || branch->getBlock() != iteration || !isOnlyReduced)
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
                                Value partial, Value value,
                                bool isOnlyReduced) {
  scf::IfOp branch =
      getGuardedCall(value, builder.getInsertionBlock(), isOnlyReduced);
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

SmallVector<Value> PartialFold::createStep(OpBuilder &builder, ValueRange state,
                                           ValueRange values) const {
  Location loc = reduce.getLoc();
  SmallVector<Value> next;
  for (auto [number, reduction] : llvm::enumerate(reduce.getReductions())) {
    Value partial = state[number], value = values[number];
    if (accumulations[number]) {
      bool isOnlyReduced =
          llvm::count(values, value) == 1 &&
          llvm::all_of(value.getUsers(), llvm::IsaPred<scf::ReduceOp>);
      next.push_back(createAccumulation(builder, reduction, partial, value,
                                        isOnlyReduced));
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

Value tpal::packTuple(ImplicitLocOpBuilder &builder, ValueRange values) {
  if (values.size() == 1)
    return values.front();
  auto fields = llvm::map_to_vector(values, [&](Value value) -> Value {
    if (isa<ComplexType>(value.getType())) {
      Value real = complex::ReOp::create(builder, value);
      return packTuple(builder, {real, complex::ImOp::create(builder, value)});
    }
    if (!value.getType().isIndex())
      return value;
    return arith::IndexCastOp::create(builder, builder.getI64Type(), value);
  });
  Value tuple = LLVM::PoisonOp::create(
      builder, LLVM::LLVMStructType::getLiteral(
                   builder.getContext(),
                   llvm::to_vector(ValueRange(fields).getTypes())));
  for (auto [position, field] : llvm::enumerate(fields))
    tuple = LLVM::InsertValueOp::create(builder, tuple, field,
                                        ArrayRef<int64_t>(position));
  return tuple;
}

SmallVector<Value> tpal::unpackTuple(ImplicitLocOpBuilder &builder, Value tuple,
                                     TypeRange types) {
  if (types.size() == 1)
    return {tuple};
  SmallVector<Value> values;
  for (auto [position, type] : llvm::enumerate(types)) {
    Value field = LLVM::ExtractValueOp::create(builder, tuple,
                                               ArrayRef<int64_t>(position));
    if (type.isIndex())
      field = arith::IndexCastOp::create(builder, type, field);
    if (auto complexType = dyn_cast<ComplexType>(type)) {
      Type part = complexType.getElementType();
      SmallVector<Value> parts = unpackTuple(builder, field, {part, part});
      field = complex::CreateOp::create(builder, type, parts[0], parts[1]);
    }
    values.push_back(field);
  }
  return values;
}

CarriedReduction CarriedReduction::of(scf::ForOp loop, BlockArgument carried,
                                      const Accumulation &accumulation) {
  accumulation.isolateContribution();
  Location loc = loop.getLoc();
  return {{carried},
          {loop.getTiedLoopYieldedValue(carried)->get()},
          [=](OpBuilder &builder, ValueRange lhs,
              ValueRange rhs) -> SmallVector<Value> {
            return {
                accumulation.createCombination(builder, loc, lhs[0], rhs[0])};
          }};
}

scf::ParallelOp tpal::convertToParallel(scf::ForOp loop,
                                        ArrayRef<CarriedReduction> reductions) {
  ImplicitLocOpBuilder builder(loop.getLoc(), loop);
  IndexBuilder index(builder, loop.getLoc());
  SmallVector<Value> inits;
  for (const CarriedReduction &reduction : reductions)
    inits.push_back(packTuple(
        builder,
        llvm::map_to_vector(reduction.carried, [&](BlockArgument each) {
          return loop.getTiedLoopInit(each)->get();
        })));
  LoopRange range = getLoopRanges(loop).front(), own = range;
  bool isPlain = range.lower.getType().isIndex() && !range.isUnsigned;
  if (!isPlain)
    own = {index.constant(0),
           index.min(index.tripCount(range), index.constant(INT64_MAX)),
           index.constant(1)};
  auto parallel =
      scf::ParallelOp::create(builder, own.lower, own.upper, own.step, inits);
  parallel.getBody()->clear();

  builder.setInsertionPointToStart(parallel.getBody());
  Value number = parallel.getInductionVars().front();
  SmallVector<Value> arguments{isPlain ? number
                                       : index.inductionValue(range, number)};
  llvm::append_range(arguments, loop.getInitArgs());
  builder.setInsertionPoint(loop.getBody()->getTerminator());
  SmallVector<Value> values;
  for (const CarriedReduction &reduction : reductions)
    values.push_back(packTuple(builder, reduction.values));
  auto reduce = scf::ReduceOp::create(builder, values);
  loop.getBody()->getTerminator()->erase();

  for (auto [reduction, combiner, result] : llvm::zip_equal(
           reductions, reduce.getReductions(), parallel.getResults())) {
    SmallVector<Type> types(ValueRange(reduction.values).getTypes());
    builder.setInsertionPointToEnd(&combiner.front());
    SmallVector<Value> lhs =
        unpackTuple(builder, combiner.getArgument(0), types);
    SmallVector<Value> rhs =
        unpackTuple(builder, combiner.getArgument(1), types);
    scf::ReduceReturnOp::create(
        builder, packTuple(builder, reduction.combine(builder, lhs, rhs)));
    builder.setInsertionPoint(loop);
    for (auto [carried, value] : llvm::zip_equal(
             reduction.carried, unpackTuple(builder, result, types)))
      loop.getTiedLoopResult(carried).replaceAllUsesWith(value);
  }
  IRRewriter(loop).mergeBlocks(loop.getBody(), parallel.getBody(), arguments);
  loop.erase();
  return parallel;
}

std::pair<scf::ParallelOp, scf::ParallelOp>
tpal::splitOutermost(scf::ParallelOp loop, ValueRange identities) {
  IRRewriter rewriter(loop);
  Location loc = loop.getLoc();
  auto outer = scf::ParallelOp::create(rewriter, loc, loop.getLowerBound()[0],
                                       loop.getUpperBound()[0],
                                       loop.getStep()[0], loop.getInitVals());
  outer.getBody()->clear();
  rewriter.setInsertionPointToStart(outer.getBody());
  if (hasOwnPoint(loop))
    PrpptOp::create(rewriter, loc);
  auto inner =
      scf::ParallelOp::create(rewriter, loc, loop.getLowerBound().drop_front(),
                              loop.getUpperBound().drop_front(),
                              loop.getStep().drop_front(), identities);
  inner.getBody()->clear();
  rewriter.clone(*getReduceOp(loop))->setOperands(inner.getResults());
  SmallVector<Value> inductionVars = outer.getInductionVars();
  llvm::append_range(inductionVars, inner.getInductionVars());
  rewriter.mergeBlocks(loop.getBody(), inner.getBody(), inductionVars);
  rewriter.replaceOp(loop, outer);
  return {outer, inner};
}
