//===- Carried.cpp - What a wanted loop carries ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   scf.for ... iter_args(%k = %k0) {         store %k0, %cell[]
//     %next = scf.if %keep {                  scf.for ... {
//       store %x, %out[%k]              =>      scf.if %keep {
//       yield %k + 1                              %k = tpal.scan 1, %cell[]
//     } else { yield %k }                         store %x, %out[%k]
//     yield %next                               }
//   }                                         }
//
//===----------------------------------------------------------------------===//

#include "Carried.h"

#include "Dependents.h"
#include "Folds.h"
#include "Recurrences.h"
#include "TPAL/Dialect/Transforms/Utils.h"
#include "Updates.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "llvm/ADT/IntEqClasses.h"

using namespace mlir;
using namespace mlir::tpal;

namespace {
/// The successive values of one variable within an iteration, each of which is
/// the last one combined with something by the same operator.
class Chain {
public:
  Chain(scf::ForOp loop, BlockArgument carried)
      : loop(loop), carried(carried) {}

  /// Follows it back from what the loop yields.
  bool match();
  /// For `k += c` with the same integer in each iteration.
  bool rewriteAsClosedForm();
  void rewriteAsScans();

private:
  struct Step {
    Operation *op;
    Value input;
  };

  /// Returns the value that `use`, of a terminator, stems from at the start of
  /// its block; or null.
  Value trace(OpOperand &use);
  Value traceStep(Operation *op);
  /// Turns `select(c, k + x, k)` into `k + select(c, x, 0)`.
  Operation *sinkSelect(arith::SelectOp select);

  scf::ForOp loop;
  BlockArgument carried;
  DenseSet<Value> dependents;
  std::optional<Accumulation> accumulation;
  SmallVector<Step> steps;
  /// The operands by which control flow passes it on, and what they become.
  SmallVector<OpOperand *> links;
  SmallVector<Value> merged;
};
} // namespace

Operation *Chain::sinkSelect(arith::SelectOp select) {
  for (bool isTrue : {true, false}) {
    Value changed = isTrue ? select.getTrueValue() : select.getFalseValue();
    Value same = isTrue ? select.getFalseValue() : select.getTrueValue();
    auto known = Accumulation::matchStep(changed.getDefiningOp(), same);
    if (!known)
      continue;
    OpBuilder builder(select);
    Location loc = select.getLoc();
    Value some = createContribution(builder, changed.getDefiningOp(), same);
    Value none = known->createIdentity(builder, loc);
    Value amount =
        arith::SelectOp::create(builder, loc, select.getCondition(),
                                isTrue ? some : none, isTrue ? none : some);
    Value step = known->createCombination(builder, loc, same, amount);
    dependents.insert(step);
    select.replaceAllUsesWith(step);
    for (Step &later : steps)
      if (later.input == select)
        later.input = step;
    dependents.erase(select);
    select.erase();
    return step.getDefiningOp();
  }
  return nullptr;
}

Value Chain::traceStep(Operation *op) {
  auto inputs = llvm::filter_to_vector(
      op->getOperands(), [&](Value each) { return dependents.contains(each); });
  auto known = inputs.size() == 1 ? Accumulation::matchStep(op, inputs.front())
                                  : std::nullopt;
  if (!known ||
      (accumulation && accumulation->getOperator() != known->getOperator()))
    return nullptr;
  accumulation = known;
  steps.push_back({op, inputs.front()});
  return inputs.front();
}

Value Chain::trace(OpOperand &use) {
  links.push_back(&use);
  Value value = use.get();
  while (isa_and_present<OpResult>(value) &&
         value.getParentBlock() == use.getOwner()->getBlock()) {
    Operation *op = value.getDefiningOp();
    unsigned number = cast<OpResult>(value).getResultNumber();
    if (auto branch = dyn_cast<scf::IfOp>(op)) {
      merged.push_back(value);
      value = trace(branch.thenYield()->getOpOperand(number));
      if (value != trace(branch.elseYield()->getOpOperand(number)))
        return nullptr;
    } else if (auto inner = dyn_cast<scf::ForOp>(op)) {
      BlockArgument argument = inner.getRegionIterArg(number);
      merged.append({value, argument});
      if (trace(*inner.getTiedLoopYieldedValue(argument)) != argument)
        return nullptr;
      links.push_back(inner.getTiedLoopInit(argument));
      value = links.back()->get();
    } else {
      if (auto select = dyn_cast<arith::SelectOp>(op))
        op = sinkSelect(select);
      value = op ? traceStep(op) : nullptr;
    }
  }
  return value;
}

bool Chain::match() {
  dependents.insert_range(Dependents(loop, carried).getValues());
  merged.push_back(carried);
  return trace(*loop.getTiedLoopYieldedValue(carried)) == carried &&
         accumulation;
}

bool Chain::rewriteAsClosedForm() {
  auto [step, input] = steps.front();
  if (steps.size() != 1 || step->getParentOp() != loop ||
      !isa<arith::AddIOp, arith::SubIOp>(step) ||
      !input.getType().isIntOrIndex() ||
      !loop.isDefinedOutsideOfLoop(
          step->getOperand(step->getOperand(0) == input)))
    return false;
  ImplicitLocOpBuilder builder(step->getLoc(), loop);
  IndexBuilder index(builder, step->getLoc());
  LoopRange range = getLoopRanges(loop).front();
  LoopRange own{loop.getTiedLoopInit(carried)->get(), nullptr,
                createContribution(builder, step, input)};
  loop.getTiedLoopResult(carried).replaceAllUsesWith(
      index.inductionValue(own, index.tripCount(range)));
  builder.setInsertionPointToStart(loop.getBody());
  Value number =
      index.div(index.sub(loop.getInductionVar(), range.lower), range.step);
  carried.replaceAllUsesWith(index.inductionValue(own, index.toIndex(number)));
  return true;
}

void Chain::rewriteAsScans() {
  if (!accumulation)
    llvm_unreachable("a chain that was matched has a step");
  const Accumulation combiner = *accumulation;
  Location loc = loop.getLoc();
  OpBuilder builder(loop);
  Value cell = memref::AllocaOp::create(builder, loc,
                                        MemRefType::get({}, carried.getType()));
  memref::StoreOp::create(builder, loc, loop.getTiedLoopInit(carried)->get(),
                          cell);
  Value none = ub::PoisonOp::create(builder, loc, carried.getType());
  for (OpOperand *link : links)
    link->set(none);
  builder.setInsertionPointAfter(loop);
  loop.getTiedLoopResult(carried).replaceAllUsesWith(
      memref::LoadOp::create(builder, loc, cell));

  // The latest step comes first, so that its input is still in place.
  for (auto [step, input] : steps) {
    builder.setInsertionPoint(step);
    Value amount = createContribution(builder, step, input);
    // A scan ahead of the input's uses can give it to them.
    Operation *first = step;
    for (Operation *user : input.getUsers())
      if (Operation *own = step->getBlock()->findAncestorOpInBlock(*user);
          own && own->isBeforeInBlock(first) && canHoist(amount, own))
        first = own;
    hoist(amount, first);
    builder.setInsertionPoint(first);
    Operation *scan = Update::create(builder, step->getLoc(), /*isScan=*/true,
                                     amount, cell, {}, combiner)
                          .getOperation();
    input.replaceUsesWithIf(scan->getResult(0), [&](OpOperand &use) {
      Operation *own = scan->getBlock()->findAncestorOpInBlock(*use.getOwner());
      return own && scan->isBeforeInBlock(own);
    });
    step->getResult(0).replaceAllUsesWith(scan->getResult(1));
    step->erase();
  }
  for (Value value : merged) {
    if (value.use_empty())
      continue;
    builder.setInsertionPointAfterValue(value);
    Value identity = combiner.createIdentity(builder, loc);
    Update look = Update::create(builder, loc, /*isScan=*/true, identity, cell,
                                 {}, combiner);
    value.replaceAllUsesWith(look.getOperation()->getResult(0));
  }
}

/// Groups the carried values whose next ones depend on one another.
static SmallVector<SmallVector<BlockArgument>>
findGroups(scf::ForOp loop, ArrayRef<BlockArgument> carried) {
  llvm::IntEqClasses classes(carried.size());
  for (auto [number, source] : llvm::enumerate(carried)) {
    Dependents dependents(loop, source);
    for (auto [other, target] : llvm::enumerate(carried))
      if (dependents.contains(loop.getTiedLoopYieldedValue(target)->get()))
        classes.join(number, other);
  }
  classes.compress();
  SmallVector<SmallVector<BlockArgument>> groups(classes.getNumClasses());
  for (auto [number, each] : llvm::enumerate(carried))
    groups[classes[number]].push_back(each);
  return groups;
}

/// For a value that each iteration sets, without looking at it.
static void keepLast(scf::ForOp loop, BlockArgument carried,
                     SmallVectorImpl<CarriedReduction> &reductions) {
  Value last = loop.getTiedLoopYieldedValue(carried)->get();
  Value result = loop.getTiedLoopResult(carried);
  if (result.use_empty())
    return;
  if (!loop.isDefinedOutsideOfLoop(last)) {
    reductions.push_back(
        {{carried}, {last}, [](OpBuilder &, ValueRange, ValueRange later) {
           return SmallVector<Value>(later);
         }});
    return;
  }
  ImplicitLocOpBuilder builder(loop.getLoc(), loop);
  Value runs =
      arith::CmpIOp::create(builder,
                            loop.getUnsignedCmp() ? arith::CmpIPredicate::ult
                                                  : arith::CmpIPredicate::slt,
                            loop.getLowerBound(), loop.getUpperBound());
  result.replaceAllUsesWith(arith::SelectOp::create(
      builder, runs, last, loop.getTiedLoopInit(carried)->get()));
}

BlockArgument
tpal::untieCarriedValues(scf::ForOp loop,
                         SmallVectorImpl<CarriedReduction> &reductions) {
  for (ArrayRef<BlockArgument> group :
       findGroups(loop, loop.getRegionIterArgs()))
    if (group.size() == 1)
      normalizeFlag(loop, group.front());

  // Scans come first, since they replace values that the others may yield.
  for (BlockArgument carried : loop.getRegionIterArgs()) {
    // A buffer belongs to the pool of the thread that made it.
    if (isa<BaseMemRefType>(carried.getType()) &&
        contains(loop, llvm::IsaPred<PoolReleaseOp>))
      return carried;
    Chain chain(loop, carried);
    if (!carried.use_empty() &&
        !Accumulation::match(carried, *loop.getTiedLoopYieldedValue(carried)) &&
        MemRefType::isValidElementType(carried.getType()) && chain.match() &&
        !chain.rewriteAsClosedForm())
      chain.rewriteAsScans();
  }

  for (ArrayRef<BlockArgument> group :
       findGroups(loop, loop.getRegionIterArgs())) {
    BlockArgument carried = group.front();
    OpOperand &updated = *loop.getTiedLoopYieldedValue(carried);
    if (group.size() == 1 && carried.use_empty())
      keepLast(loop, carried, reductions);
    else if (auto known = group.size() == 1
                              ? Accumulation::match(carried, updated)
                              : std::nullopt)
      reductions.push_back(CarriedReduction::of(loop, carried, *known));
    else if (std::optional<CarriedReduction> fold =
                 reduceByFolding(loop, group))
      reductions.push_back(*fold);
    else
      return *llvm::find_if_not(group, std::mem_fn(&BlockArgument::use_empty));
  }
  return nullptr;
}
