//===- Utils.cpp - Pieces shared by the passes ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Dialect/Transforms/Utils.h"

#include "TPAL/Dialect/Transforms/Sharing.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/PatternMatch.h"

using namespace mlir;
using namespace mlir::tpal;
using arith::CmpIPredicate;

Value IndexBuilder::constant(uint64_t value) {
  return arith::ConstantIndexOp::create(builder, loc, value);
}
Value IndexBuilder::add(Value lhs, Value rhs) {
  return builder.createOrFold<arith::AddIOp>(loc, lhs, rhs);
}
Value IndexBuilder::sub(Value lhs, Value rhs) {
  return builder.createOrFold<arith::SubIOp>(loc, lhs, rhs);
}
Value IndexBuilder::mul(Value lhs, Value rhs) {
  return builder.createOrFold<arith::MulIOp>(loc, lhs, rhs);
}
Value IndexBuilder::saturatingMul(Value lhs, Value rhs) {
  SmallVector<Value, 2> halves;
  builder.createOrFold<arith::MulUIExtendedOp>(halves, loc, lhs, rhs);
  return builder.createOrFold<arith::SelectOp>(
      loc, less(halves[1], constant(1)), halves[0], constant(UINT64_MAX));
}

Value IndexBuilder::div(Value lhs, Value rhs) {
  return builder.createOrFold<arith::DivUIOp>(loc, lhs, rhs);
}
Value IndexBuilder::rem(Value lhs, Value rhs) {
  return builder.createOrFold<arith::RemUIOp>(loc, lhs, rhs);
}
// Rounding up by an addition would overflow in a loop over all numbers.
Value IndexBuilder::ceilDiv(Value lhs, Value rhs) {
  Value partial = min(rem(lhs, rhs), constant(1));
  return add(div(lhs, rhs), partial);
}

Value IndexBuilder::min(Value lhs, Value rhs) {
  return builder.createOrFold<arith::MinUIOp>(loc, lhs, rhs);
}
Value IndexBuilder::max(Value lhs, Value rhs) {
  return builder.createOrFold<arith::MaxUIOp>(loc, lhs, rhs);
}
Value IndexBuilder::less(Value lhs, Value rhs) {
  return builder.createOrFold<arith::CmpIOp>(loc, CmpIPredicate::ult, lhs, rhs);
}

Value IndexBuilder::toIndex(Value value) {
  if (value.getType().isIndex())
    return value;
  return builder.createOrFold<arith::IndexCastUIOp>(loc, builder.getIndexType(),
                                                    value);
}

// An empty loop may have a zero step.
Value IndexBuilder::positiveStep(const LoopRange &range) {
  return max(toIndex(range.step), constant(1));
}

Value IndexBuilder::tripCount(const LoopRange &range) {
  Value one = constant(1);
  Value count = toIndex(sub(range.upper, range.lower));
  if (!isOneInteger(range.step))
    count = add(div(sub(count, one), positiveStep(range)), one);
  Value runs = builder.createOrFold<arith::CmpIOp>(
      loc, range.isUnsigned ? CmpIPredicate::ult : CmpIPredicate::slt,
      range.lower, range.upper);
  return builder.createOrFold<arith::SelectOp>(loc, runs, count, constant(0));
}

Value IndexBuilder::roughTripCount(const LoopRange &range) {
  if (!isOneInteger(range.step))
    return tripCount(range);
  return toIndex(sub(range.upper, range.lower));
}

// The arithmetic wraps, and the true result is representable, so it is exact.
Value IndexBuilder::inductionValue(const LoopRange &range, Value number) {
  Type type = range.lower.getType();
  if (!type.isIndex())
    number = builder.createOrFold<arith::IndexCastUIOp>(loc, type, number);
  return add(range.lower, mul(number, range.step));
}

Value IndexBuilder::effort(const Effort &estimate, uint64_t limit) {
  Value cap = constant(limit);
  Value total = constant(std::min(estimate.fixed, limit));
  for (const Effort::Loop &loop : estimate.loops) {
    Value trips = min(tripCount(loop.range), cap);
    total = min(add(total, mul(trips, effort(loop.iteration, limit))), cap);
  }
  return total;
}

Value tpal::createBool(OpBuilder &builder, Location loc, bool value) {
  return arith::ConstantIntOp::create(builder, loc, value, /*width=*/1);
}

Value tpal::createWithOverflow(ImplicitLocOpBuilder &builder, Arithmetic kind,
                               Value lhs, Value rhs) {
  Type pair = LLVM::LLVMStructType::getLiteral(
      builder.getContext(), {lhs.getType(), builder.getI1Type()});
  if (kind == Arithmetic::Add)
    return LLVM::SAddWithOverflowOp::create(builder, pair, lhs, rhs);
  if (kind == Arithmetic::Sub)
    return LLVM::SSubWithOverflowOp::create(builder, pair, lhs, rhs);
  return LLVM::SMulWithOverflowOp::create(builder, pair, lhs, rhs);
}

bool tpal::takesJoinRecord(FunctionOpInterface function) {
  return llvm::any_of(function.getArgumentTypes(),
                      llvm::IsaPred<JoinRecordType>);
}

SmallVector<Value> tpal::inlineBody(OpBuilder &builder, Block &body,
                                    ValueRange arguments) {
  IRRewriter rewriter(builder);
  Operation *terminator = body.getTerminator();
  rewriter.inlineBlockBefore(&body, builder.getInsertionBlock(),
                             builder.getInsertionPoint(), arguments);
  SmallVector<Value> results(terminator->getOperands());
  rewriter.eraseOp(terminator);
  return results;
}

SmallVector<Value> tpal::cloneBody(OpBuilder &builder, Block &body,
                                   ValueRange arguments, IRMapping mapping) {
  mapping.map(body.getArguments(), arguments);
  for (Operation &op : body.without_terminator())
    builder.clone(op, mapping);
  return llvm::map_to_vector(
      body.getTerminator()->getOperands(),
      [&](Value value) { return mapping.lookupOrDefault(value); });
}

/// Builds an `Op` whose regions are what the callbacks build. Its results are
/// what they all yield, or with `isChoice` what one of them does.
template <typename Op, typename Yield>
static Op createWithRegions(OpBuilder &builder, Location loc,
                            ValueRange operands, ArrayRef<ValuesBuilder> bodies,
                            bool isChoice = false) {
  // The callbacks may look around them, so each block needs a parent meanwhile.
  SmallVector<scf::ExecuteRegionOp, 2> holders;
  OperationState state(loc, Op::getOperationName());
  state.addOperands(operands);
  for (ValuesBuilder createBody : bodies) {
    holders.push_back(scf::ExecuteRegionOp::create(builder, loc, TypeRange()));
    OpBuilder::InsertionGuard guard(builder);
    builder.createBlock(&holders.back().getRegion());
    Operation *yield = Yield::create(builder, loc, createBody());
    if (!isChoice || holders.size() == 1)
      llvm::append_range(state.types, yield->getOperandTypes());
  }
  for (scf::ExecuteRegionOp holder : holders) {
    state.addRegion()->takeBody(holder.getRegion());
    holder.erase();
  }
  return cast<Op>(builder.create(state));
}

SmallVector<Value> tpal::createIf(OpBuilder &builder, Location loc,
                                  Value condition, ValuesBuilder createThen,
                                  ValuesBuilder createElse) {
  if (std::optional<int64_t> known = getConstantIntValue(condition))
    return *known ? createThen() : createElse();
  return createWithRegions<scf::IfOp, scf::YieldOp>(builder, loc, condition,
                                                    {createThen, createElse},
                                                    /*isChoice=*/true)
      .getResults();
}

scf::ForOp tpal::createFor(
    OpBuilder &builder, Location loc, Value lower, Value upper, Value step,
    ValueRange inits,
    function_ref<SmallVector<Value>(Value, ValueRange)> createBody) {
  auto loop =
      scf::ForOp::create(builder, loc, lower, upper, step, inits,
                         [](OpBuilder &, Location, Value, ValueRange) {});
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(loop.getBody());
  scf::YieldOp::create(
      builder, loc,
      createBody(loop.getInductionVar(), loop.getRegionIterArgs()));
  return loop;
}

SmallVector<Value> tpal::createAllocaScope(OpBuilder &builder, Location loc,
                                           ValuesBuilder createBody) {
  return createWithRegions<memref::AllocaScopeOp, memref::AllocaScopeReturnOp>(
             builder, loc, {}, createBody)
      .getResults();
}

ParOp tpal::createPar(OpBuilder &builder, Location loc,
                      ValuesBuilder createFirst, ValuesBuilder createSecond) {
  auto par = createWithRegions<ParOp, YieldOp>(builder, loc, {},
                                               {createFirst, createSecond});
  par->setAttr(kGeneratedAttrName, builder.getUnitAttr());
  return par;
}

static Location nameOutermostFrame(Location loc, StringAttr name) {
  if (auto call = dyn_cast<CallSiteLoc>(loc))
    return CallSiteLoc::get(call.getCallee(),
                            nameOutermostFrame(call.getCaller(), name));
  return NameLoc::get(name, loc);
}

void tpal::inlineCall(func::CallOp call, func::FuncOp callee) {
  IRRewriter rewriter(call);
  OwningOpRef<func::FuncOp> copy = callee.clone();
  copy->front().walk([&](Operation *op) {
    op->setLoc(CallSiteLoc::get(
        nameOutermostFrame(op->getLoc(), callee.getNameAttr()), call.getLoc()));
  });
  rewriter.replaceOp(call,
                     inlineBody(rewriter, copy->front(), call.getOperands()));
}

void tpal::replaceWithRegions(Operation *op, ValueRange arguments) {
  IRRewriter rewriter(op);
  SmallVector<Value> results;
  for (Region &region : op->getRegions())
    results.append(inlineBody(rewriter, region.front(), arguments));
  rewriter.replaceOp(op, results);
}

void tpal::replaceWithZero(Operation *op) {
  IRRewriter rewriter(op);
  rewriter.replaceOpWithNewOp<arith::ConstantOp>(
      op, rewriter.getZeroAttr(op->getResult(0).getType()));
}

bool tpal::contains(Operation *root, function_ref<bool(Operation *)> matches) {
  return root
      ->walk([&](Operation *op) {
        return matches(op) ? WalkResult::interrupt() : WalkResult::advance();
      })
      .wasInterrupted();
}

// An unranked memref's descriptor is an alloca too, once it is lowered.
bool tpal::allocatesOnStack(Operation *op) {
  return isa<memref::AllocaOp, LLVM::AllocaOp>(op) ||
         llvm::any_of(op->getResultTypes(), llvm::IsaPred<UnrankedMemRefType>);
}

bool tpal::holdsStackAllocation(Block &block) {
  return llvm::any_of(
      block, [](Operation &op) { return contains(&op, allocatesOnStack); });
}

SmallVector<Value> tpal::inlineBranch(OpBuilder &builder, Block &branch) {
  if (!holdsStackAllocation(branch) ||
      !canLeaveTask(branch.getTerminator()->getOperandTypes()))
    return inlineBody(builder, branch);

  return createAllocaScope(builder, branch.getTerminator()->getLoc(),
                           [&] { return inlineBody(builder, branch); });
}

void tpal::serializePar(ParOp par) {
  for (Operation &op : llvm::make_early_inc_range(*par.getBody(1))) {
    if (isForPromotion(&op))
      dropPromotionOp(&op);
    else if (isa<StolenOp>(op))
      replaceWithZero(&op);
  }
  IRRewriter rewriter(par);
  SmallVector<Value> results;
  for (Region &branch : par.getBranches())
    results.append(inlineBranch(rewriter, branch.front()));
  rewriter.replaceOp(par, results);
}

Operation *tpal::findLatestDominator(Block &block,
                                     function_ref<bool(Operation *)> matches) {
  auto holders = llvm::to_vector(llvm::make_filter_range(
      llvm::make_pointer_range(block),
      [&](Operation *op) { return contains(op, matches); }));
  if (holders.empty())
    return nullptr;
  auto branch = dyn_cast<scf::IfOp>(holders.front());
  if (!branch || holders.size() > 1)
    return holders.front();

  Operation *inThen = findLatestDominator(*branch.thenBlock(), matches);
  Operation *inElse = branch.elseBlock()
                          ? findLatestDominator(*branch.elseBlock(), matches)
                          : nullptr;
  return inThen && inElse ? branch : inThen ? inThen : inElse;
}

namespace {
/// Builds one `scf.while` per dimension, so that what depends on the outer
/// coordinates alone can be hoisted. They all carry the same state: the
/// iteration's number, its coordinates, and the loop's own values.
struct LoopExpander {
  ValueRange buildLevel(OpBuilder &builder, unsigned dim, ValueRange state);
  SmallVector<Value> buildBody(OpBuilder &builder, ValueRange state);

  LoopOp loop;
  function_ref<Value(OpBuilder &)> createEnd;
  BlockArgument number = nullptr;
};
} // namespace

ValueRange LoopExpander::buildLevel(OpBuilder &outer, unsigned dim,
                                    ValueRange initial) {
  auto buildCondition = [&](OpBuilder &builder, Location loc,
                            ValueRange state) {
    IndexBuilder index(builder, loc);
    Value more = index.less(state[0], createEnd(builder));
    if (dim > 0)
      more = arith::AndIOp::create(
          builder, loc, more,
          index.less(state[1 + dim], loop.getExtents()[dim - 1]));
    scf::ConditionOp::create(builder, loc, more, state);
  };
  auto buildStep = [&](OpBuilder &builder, Location loc, ValueRange state) {
    IndexBuilder index(builder, loc);
    SmallVector<Value> next;
    if (dim + 1 == loop.getRank()) {
      next = buildBody(builder, state);
    } else {
      next = buildLevel(builder, dim + 1, state);
      next[2 + dim] = index.constant(0);
    }
    next[1 + dim] = index.add(state[1 + dim], index.constant(1));
    scf::YieldOp::create(builder, loc, next);
  };
  return scf::WhileOp::create(outer, loop.getLoc(), initial.getTypes(), initial,
                              buildCondition, buildStep)
      .getResults();
}

SmallVector<Value> LoopExpander::buildBody(OpBuilder &builder,
                                           ValueRange state) {
  number = cast<BlockArgument>(state[0]);
  SmallVector<Value> next(state.take_front(1 + loop.getRank()));
  next.append(inlineBody(builder, *loop.getBody(), state.drop_front()));
  IndexBuilder index(builder, loop.getLoc());
  next[0] = index.add(number, index.constant(1));
  return next;
}

BlockArgument tpal::expandLoop(LoopOp loop,
                               function_ref<Value(OpBuilder &)> createEnd) {
  IRRewriter rewriter(loop);
  IndexBuilder index(rewriter, loop.getLoc());
  unsigned rank = loop.getRank();
  SmallVector<Value> state(1 + rank, loop.getBegin());
  for (unsigned dim = rank - 1; dim > 0; --dim) {
    Value rest = state[1 + dim], extent = loop.getExtents()[dim - 1];
    state[1 + dim] = index.rem(rest, extent);
    state[dim] = index.div(rest, extent);
  }
  llvm::append_range(state, loop.getInitArgs());

  LoopExpander expander{loop, createEnd};
  rewriter.replaceOp(
      loop, expander.buildLevel(rewriter, 0, state).drop_front(1 + rank));
  return expander.number;
}

void tpal::chooseBetween(Value test, Operation *usual, Operation *fallback) {
  ImplicitLocOpBuilder builder(usual->getLoc(), usual);
  Value usually = LLVM::ExpectOp::create(
      builder, test, createBool(builder, usual->getLoc(), true));
  auto branch = scf::IfOp::create(builder, usual->getResultTypes(), usually,
                                  /*addThenBlock=*/true, /*addElseBlock=*/true);
  for (auto [op, block] : {std::pair(usual, branch.thenBlock()),
                           std::pair(fallback, branch.elseBlock())}) {
    op->replaceAllUsesWith(branch);
    builder.setInsertionPointToStart(block);
    op->moveBefore(scf::YieldOp::create(builder, op->getResults()));
  }
}
