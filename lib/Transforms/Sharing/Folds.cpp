//===- Folds.cpp - Reductions that have no identity -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// What some iterations do to a group of carried values is one of three things,
// which is their *summary*: they keep them, combine them with a tuple, or
// overwrite them with one. Two summaries make one, associatively, and "keep" is
// the identity. So
//
//   for %i iter_args(%m, %at) {         parallel %i {
//     if %x > %m { %m, %at = %x, %i }     reduce (isnan %x ? Keeps : Combines,
//   }                              =>             %x, %i)
//                                       }
//
//===----------------------------------------------------------------------===//

#include "Folds.h"

#include "Choice.h"
#include "TPAL/Dialect/Transforms/Utils.h"
#include "Updates.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Dominance.h"

#include <deque>
#include <map>

using namespace mlir;
using namespace mlir::tpal;

/// Marks a `tpal.fold` of summaries, whose identity is all zeros.
constexpr StringLiteral kSummariesAttrName = "tpal.summaries";

namespace {
enum Mode : uint8_t { Keeps, Combines, Overwrites };

using Tuple = SmallVector<Value>;

/// How the group comes by its values at some place in an iteration.
struct Node {
  enum Kind : uint8_t { Start, Overwrite, Step, Select, Merge } kind = Start;
  /// The new values, or those that are combined with the `inputs`.
  Tuple values;
  /// For a select, its condition. For a step, whether it happens; may be null.
  Value condition;
  /// Whether a step overwrites instead; may be null.
  Value restart;
  /// The op of a step or a select.
  Operation *op = nullptr;
  SmallVector<Node *> inputs;
  /// For a merge, the operands that pass on each of the `inputs`.
  SmallVector<OpOperand *> operands;
  /// What stands for it afterwards. That of a merge is one of its old values.
  Value summary;
};

class Folder {
public:
  Folder(scf::ForOp loop, ArrayRef<BlockArgument> group)
      : loop(loop), group(group), types(ValueRange(group).getTypes()),
        dependents(loop, group), builder(loop.getLoc(), loop) {}

  std::optional<CarriedReduction> run();

private:
  using Combine = function_ref<Tuple(ValueRange, ValueRange)>;

  /// These return null if the values come about in some other way.
  Node *trace(const Tuple &tuple);
  Node *traceMerge(Node &node, const Tuple &tuple, Value last);
  Node *traceChoice(Node &node, const Tuple &tuple, arith::SelectOp select);
  Node *traceFold(Node &node, const Tuple &tuple, FoldOp fold);
  Node *traceStep(Node &node, Operation *op, const Tuple &old, Combine combine);

  Value summarize(Node *node, Operation *user);
  Value createSummary(Value mode, ValueRange values);
  Value createMode(Mode mode) {
    return arith::ConstantIntOp::create(builder, mode, 8);
  }
  FoldOp createFold(Value lhs, Value rhs);
  void eraseOldValues();

  scf::ForOp loop;
  ArrayRef<BlockArgument> group;
  SmallVector<Type> types;
  Dependents dependents;
  DominanceInfo dominance;
  ImplicitLocOpBuilder builder;
  std::deque<Node> nodes;
  std::map<SmallVector<void *>, Node *> known;
  /// From two tuples to one. It is empty if there are only overwrites.
  Region combiner;
  DenseSet<Operation *> steps;
};
} // namespace

//===----------------------------------------------------------------------===//
// Matching
//===----------------------------------------------------------------------===//

/// Returns what `tuple` is if `condition` has the value `holds`.
static Tuple assuming(Tuple tuple, Value condition, bool holds) {
  for (Value &value : tuple)
    if (auto select = value.getDefiningOp<arith::SelectOp>();
        select && select.getCondition() == condition)
      value = select->getOperand(holds ? 1 : 2);
  return tuple;
}

Node *Folder::trace(const Tuple &tuple) {
  auto [entry, isNew] = known.try_emplace(
      llvm::map_to_vector(tuple, std::mem_fn(&Value::getAsOpaquePointer)));
  if (!isNew)
    return entry->second;
  Node &node = *(entry->second = &nodes.emplace_back());
  if (llvm::equal(tuple, group))
    return &node;

  // Of siblings the first is taken, so that a loop's argument and its result
  // hold their summaries in the same position.
  auto follows = [&](Value value, Value other) {
    Block *block = value.getParentBlock();
    if (Operation *op = value.getDefiningOp())
      return dominance.properlyDominates(other, op);
    return other.getParentBlock() != block &&
           dominance.properlyDominates(other, &block->front());
  };
  Value last;
  for (Value value : tuple)
    if (dependents.contains(value) && (!last || follows(value, last)))
      last = value;
  if (!last) {
    node.kind = Node::Overwrite;
    node.values = tuple;
    return &node;
  }
  if (!dependents.getSources(last).empty())
    return traceMerge(node, tuple, last);

  Operation *op = last.getDefiningOp();
  if (auto fold = dyn_cast_if_present<FoldOp>(op))
    return traceFold(node, tuple, fold);
  if (auto select = dyn_cast_if_present<arith::SelectOp>(op)) {
    if (dependents.contains(select.getCondition()))
      return traceChoice(node, tuple, select);
    node.kind = Node::Select;
    node.op = op;
    node.condition = select.getCondition();
    for (bool holds : {true, false})
      node.inputs.push_back(trace(assuming(tuple, node.condition, holds)));
    return llvm::is_contained(node.inputs, nullptr) ? nullptr : &node;
  }

  Value old = op && op->getNumOperands() == 2
                  ? op->getOperand(!dependents.contains(op->getOperand(0)))
                  : nullptr;
  auto step = old && tuple.size() == 1 ? Accumulation::matchStep(op, old)
                                       : std::nullopt;
  if (!step || llvm::all_of(op->getOperands(), [&](Value each) {
        return dependents.contains(each);
      }))
    return nullptr;
  builder.setInsertionPoint(op);
  node.values = {createContribution(builder, op, old)};
  return traceStep(node, op, {old}, [&](ValueRange lhs, ValueRange rhs) {
    return Tuple{
        step->createCombination(builder, op->getLoc(), lhs[0], rhs[0])};
  });
}

Node *Folder::traceMerge(Node &node, const Tuple &tuple, Value last) {
  node.kind = Node::Merge;
  node.summary = last;
  auto branch = last.getDefiningOp<scf::IfOp>();
  for (OpOperand *operand : dependents.getSources(last)) {
    Operation *owner = operand->getOwner();
    // The canonicalizer makes selects of some results of a branch.
    Tuple before = branch ? assuming(tuple, branch.getCondition(),
                                     owner == branch.thenYield())
                          : tuple;
    for (Value &value : before)
      for (OpOperand *source : dependents.getSources(value))
        if (source->getOwner() == owner)
          value = source->get();
    node.operands.push_back(operand);
    node.inputs.push_back(trace(before));
  }
  return llvm::is_contained(node.inputs, nullptr) ? nullptr : &node;
}

Node *Folder::traceChoice(Node &node, const Tuple &tuple,
                          arith::SelectOp select) {
  Value condition = select.getCondition();
  builder.setInsertionPoint(select);
  for (bool takes : {true, false}) {
    Tuple candidates = assuming(tuple, condition, takes);
    Tuple old = assuming(tuple, condition, !takes);
    // A condition within the choice, as in `x > best and i % 2`, is a gate.
    Value gate;
    auto inner = candidates.front().getDefiningOp<arith::SelectOp>();
    if (inner && !dependents.contains(inner.getCondition()) &&
        assuming(candidates, inner.getCondition(), false) == old) {
      gate = inner.getCondition();
      candidates = assuming(candidates, gate, true);
    }
    if (dependents.containsAny(candidates))
      continue;
    std::optional<Choice> choice = Choice::match(
        builder, loop, dependents, condition, takes, old, candidates);
    if (!choice)
      return nullptr;
    node.values = candidates;
    node.restart = choice->getRestart();
    node.condition =
        gate && choice->getGate()
            ? arith::AndIOp::create(builder, gate, choice->getGate())
            : (gate ? gate : choice->getGate());
    return traceStep(node, select, old, [&](ValueRange lhs, ValueRange rhs) {
      return choice->createCombination(builder, lhs, rhs);
    });
  }
  return nullptr;
}

Node *Folder::traceFold(Node &node, const Tuple &tuple, FoldOp fold) {
  Tuple old;
  SmallVector<unsigned> order;
  for (Value value : tuple) {
    if (value.getDefiningOp() != fold)
      return nullptr;
    order.push_back(cast<OpResult>(value).getResultNumber());
    old.push_back(fold.getLhs()[order.back()]);
    node.values.push_back(fold.getRhs()[order.back()]);
  }
  if (tuple.size() != fold.getNumResults() ||
      dependents.containsAny(node.values) ||
      !isPermutationVector(llvm::to_vector_of<int64_t>(order)))
    return nullptr;
  return traceStep(node, fold, old, [&](ValueRange lhs, ValueRange rhs) {
    Tuple arguments(2 * order.size());
    for (auto [number, first, second] : llvm::zip_equal(order, lhs, rhs)) {
      arguments[number] = first;
      arguments[order.size() + number] = second;
    }
    Tuple results = cloneBody(builder, *fold.getBody(), arguments);
    return llvm::map_to_vector(
        order, [&](unsigned number) { return results[number]; });
  });
}

Node *Folder::traceStep(Node &node, Operation *op, const Tuple &old,
                        Combine combine) {
  Region own;
  Block *block = builder.createBlock(&own);
  SmallVector<Location> locs(types.size(), op->getLoc());
  Tuple lhs(block->addArguments(types, locs));
  YieldOp::create(builder,
                  combine(lhs, Tuple(block->addArguments(types, locs))));
  // A join has no iteration to take a value from.
  bool isSelfContained = true;
  block->walk([&](Operation *nested) {
    for (Value operand : nested->getOperands())
      isSelfContained &=
          own.isAncestor(operand.getParentRegion()) ||
          !loop.getRegion().isAncestor(operand.getParentRegion());
  });
  if (combiner.empty())
    combiner.takeBody(own);
  else if (!OperationEquivalence::isRegionEquivalentTo(
               &combiner, &own, OperationEquivalence::IgnoreLocations))
    return nullptr;
  node.kind = Node::Step;
  node.op = op;
  steps.insert(op);
  node.inputs = {isSelfContained ? trace(old) : nullptr};
  return node.inputs.front() ? &node : nullptr;
}

//===----------------------------------------------------------------------===//
// Rewriting
//===----------------------------------------------------------------------===//

Value Folder::createSummary(Value mode, ValueRange values) {
  Tuple fields{mode};
  llvm::append_range(fields, values);
  return packTuple(builder, fields);
}

FoldOp Folder::createFold(Value lhs, Value rhs) {
  Type type = lhs.getType();
  Location loc = builder.getLoc();
  auto fold = FoldOp::create(builder, type, ValueRange{lhs, rhs});
  fold->setAttr(kSummariesAttrName, builder.getUnitAttr());
  OpBuilder::InsertionGuard guard(builder);
  Block *body =
      builder.createBlock(&fold.getCombiner(), {}, {type, type}, {loc, loc});
  Value earlier = body->getArgument(0), later = body->getArgument(1);
  SmallVector<Type> fields{builder.getI8Type()};
  fields.append(types);
  Tuple left = unpackTuple(builder, earlier, fields);
  Tuple right = unpackTuple(builder, later, fields);
  auto is = [&](Value mode, Mode wanted) {
    return arith::CmpIOp::create(builder, arith::CmpIPredicate::eq, mode,
                                 createMode(wanted));
  };
  auto choose = [&]() -> Tuple {
    return {
        arith::SelectOp::create(builder, is(right[0], Keeps), earlier, later)};
  };
  auto combine = [&]() -> Tuple {
    Tuple arguments(llvm::drop_begin(left));
    llvm::append_range(arguments, llvm::drop_begin(right));
    return {createSummary(left[0],
                          cloneBody(builder, combiner.front(), arguments))};
  };
  Value combines = createBool(builder, loc, false);
  if (!combiner.empty())
    combines = arith::SelectOp::create(builder, is(left[0], Keeps), combines,
                                       is(right[0], Combines));
  YieldOp::create(builder, createIf(builder, loc, combines, combine, choose));
  return fold;
}

Value Folder::summarize(Node *node, Operation *user) {
  if (node->kind == Node::Overwrite) {
    builder.setInsertionPoint(user);
    return createSummary(createMode(Overwrites), node->values);
  }
  if (node->kind == Node::Merge) {
    SmallVector<Node *> inputs = std::exchange(node->inputs, {});
    for (auto [operand, input] : llvm::zip(node->operands, inputs)) {
      for (Value target : dependents.getTargets(*operand))
        target.setType(nodes.front().summary.getType());
      operand->set(summarize(input, operand->getOwner()));
    }
  }
  if (node->summary)
    return node->summary;
  Tuple inputs = llvm::map_to_vector(
      node->inputs, [&](Node *input) { return summarize(input, node->op); });
  builder.setInsertionPoint(node->op);
  if (node->kind == Node::Select)
    return node->summary = arith::SelectOp::create(builder, node->condition,
                                                   inputs[0], inputs[1]);
  Value mode = createMode(Combines);
  if (node->restart)
    mode = arith::SelectOp::create(builder, node->restart,
                                   createMode(Overwrites), mode);
  if (node->condition)
    mode = arith::SelectOp::create(builder, node->condition, mode,
                                   createMode(Keeps));
  return node->summary =
             createFold(inputs[0], createSummary(mode, node->values))
                 .getResult(0);
}

void Folder::eraseOldValues() {
  Type summary = nodes.front().summary.getType();
  SetVector<Operation *> stale(llvm::from_range, dependents.getUsers());
  for (Value value : dependents.getValues()) {
    for (OpOperand &use : llvm::make_early_inc_range(value.getUses())) {
      ArrayRef<Value> targets = dependents.getTargets(use);
      bool isPassedOn =
          !targets.empty() || use.getOwner() == loop.getBody()->getTerminator();
      if (!isPassedOn ||
          (!targets.empty() && targets.front().getType() == summary))
        continue;
      builder.setInsertionPoint(use.getOwner());
      use.set(ub::PoisonOp::create(
          builder, targets.empty()
                       ? loop.getResult(use.getOperandNumber()).getType()
                       : targets.front().getType()));
    }
  }
  for (Operation *op : stale)
    op->dropAllReferences();
  for (Operation *op : stale)
    op->erase();
}

std::optional<CarriedReduction> Folder::run() {
  Tuple yielded = llvm::map_to_vector(group, [&](BlockArgument carried) {
    return loop.getTiedLoopYieldedValue(carried)->get();
  });
  Node *start = trace(Tuple(group)), *end = trace(yielded);
  if (!end || !llvm::all_of(dependents.getUsers(), [&](Operation *user) {
        return steps.contains(user) ||
               (user->getNumRegions() == 0 && isMemoryEffectFree(user));
      }))
    return std::nullopt;

  BlockArgument carried = group.front();
  OpOperand &init = *loop.getTiedLoopInit(carried);
  OpOperand &updated = *loop.getTiedLoopYieldedValue(carried);
  builder.setInsertionPoint(loop);
  auto hasSummaries = [](const Node &node) {
    return node.kind != Node::Overwrite &&
           (node.kind != Node::Step || node.op->hasAttr(kSummariesAttrName));
  };
  auto combine = std::make_shared<Region>();
  if (!steps.empty() && llvm::all_of(nodes, hasSummaries)) {
    // An outer loop has done the work.
    carried.replaceAllUsesWith(
        LLVM::ZeroOp::create(builder, carried.getType()));
    combine->takeBody(combiner);
  } else {
    Tuple inits = llvm::map_to_vector(group, [&](BlockArgument each) {
      return loop.getTiedLoopInit(each)->get();
    });
    init.set(createSummary(createMode(Overwrites), inits));
    Type type = init.get().getType();
    start->summary = LLVM::ZeroOp::create(builder, type);
    FoldOp model = createFold(init.get(), init.get());
    combine->takeBody(model.getCombiner());
    model.erase();

    Value summary = summarize(end, updated.getOwner());
    eraseOldValues();
    updated.set(summary);
    carried.setType(type);
    Value result = loop.getTiedLoopResult(carried);
    SmallVector<OpOperand *> uses(llvm::make_pointer_range(result.getUses()));
    result.setType(type);
    builder.setInsertionPointAfter(loop);
    types.insert(types.begin(), builder.getI8Type());
    Tuple results = unpackTuple(builder, result, types);
    for (OpOperand *use : uses)
      use->set(results[1]);
    for (auto [each, value] :
         llvm::drop_begin(llvm::zip(group, llvm::drop_begin(results))))
      loop.getTiedLoopResult(each).replaceAllUsesWith(value);
  }
  return CarriedReduction{
      {carried},
      {updated.get()},
      [combine](OpBuilder &at, ValueRange lhs, ValueRange rhs) {
        return cloneBody(at, combine->front(), {lhs[0], rhs[0]});
      }};
}

std::optional<CarriedReduction>
tpal::reduceByFolding(scf::ForOp loop, ArrayRef<BlockArgument> group) {
  if (llvm::any_of(ValueRange(group).getTypes(), [](Type type) {
        return !type.isIndex() && !isa<ComplexType>(type) &&
               !LLVM::isCompatibleType(type);
      }))
    return std::nullopt;
  return Folder(loop, group).run();
}
