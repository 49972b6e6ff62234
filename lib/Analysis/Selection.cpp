//===- Selection.cpp - Reductions that pick -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Analysis/Selection.h"

#include "mlir/Analysis/TopologicalSortUtils.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::tpal;

/// The proof takes up to 125 steps per component, multiplied together.
constexpr unsigned kMaxComponents = 3;

//===----------------------------------------------------------------------===//
// Matching
//===----------------------------------------------------------------------===//

static bool isMinMax(Operation *op) {
  return isa<arith::MinSIOp, arith::MaxSIOp, arith::MinUIOp, arith::MaxUIOp,
             arith::MinimumFOp, arith::MaximumFOp, arith::MinNumFOp,
             arith::MaxNumFOp>(op);
}

bool Selection::collectChoice(Value value, unsigned component,
                              const DenseSet<Value> &dependent) {
  auto [known, isNew] = components.try_emplace(value, component);
  if (!isNew)
    return known->second == component;
  if (!dependent.contains(value))
    return !std::exchange(candidates[component], value);

  Operation *op = value.getDefiningOp();
  if (!op || !(isa<arith::SelectOp>(op) || isMinMax(op)))
    return false;
  ops.insert(op);
  return llvm::all_of(op->getOperands().take_back(2), [&](Value operand) {
    return collectChoice(operand, component, dependent);
  });
}

bool Selection::collectCondition(Value value) {
  Operation *op = value.getDefiningOp();
  if (!op || components.contains(value))
    return false;
  if (!ops.insert(op))
    return true;
  if (isa<arith::CmpIOp, arith::CmpFOp>(op)) {
    auto lhs = components.find(op->getOperand(0));
    auto rhs = components.find(op->getOperand(1));
    return lhs != components.end() && rhs != components.end() &&
           lhs->second == rhs->second;
  }
  return isa<arith::AndIOp, arith::OrIOp, arith::XOrIOp, arith::SelectOp,
             arith::ConstantOp>(op) &&
         llvm::all_of(op->getOperands(),
                      [&](Value operand) { return collectCondition(operand); });
}

/// Signed and unsigned comparisons order the same values in different ways.
bool Selection::mixesSignedness() const {
  using Predicate = arith::CmpIPredicate;
  DenseSet<unsigned> asSigned, asUnsigned;
  for (Operation *op : ops) {
    bool isSigned = isa<arith::MinSIOp, arith::MaxSIOp>(op);
    bool isUnsigned = isa<arith::MinUIOp, arith::MaxUIOp>(op);
    if (auto compare = dyn_cast<arith::CmpIOp>(op)) {
      Predicate predicate = compare.getPredicate();
      isUnsigned = llvm::is_contained(
          {Predicate::ult, Predicate::ule, Predicate::ugt, Predicate::uge},
          predicate);
      isSigned = !isUnsigned && predicate != Predicate::eq &&
                 predicate != Predicate::ne;
    }
    if (isSigned || isUnsigned)
      (isSigned ? asSigned : asUnsigned)
          .insert(components.at(op->getOperand(0)));
  }
  return llvm::any_of(asSigned, [&](unsigned component) {
    return asUnsigned.contains(component);
  });
}

static bool hasSamples(Type type) {
  return isa<IndexType, BFloat16Type, Float16Type, Float32Type, Float64Type>(
             type) ||
         (type.isSignlessInteger() && type.getIntOrFloatBitWidth() > 2);
}

std::optional<Selection> Selection::match(ArrayRef<BlockArgument> accumulators,
                                          ArrayRef<OpOperand *> updated) {
  if (accumulators.size() > kMaxComponents)
    return std::nullopt;

  Selection selection;
  DenseSet<Value> dependent;
  for (auto [component, accumulator] : llvm::enumerate(accumulators)) {
    if (!hasSamples(accumulator.getType()))
      return std::nullopt;
    selection.accumulators.push_back(accumulator);
    selection.results.push_back(updated[component]->get());
    selection.components[accumulator] = component;
    dependent.insert(accumulator);
  }
  for (Operation &op : *accumulators.front().getOwner())
    if (llvm::any_of(op.getOperands(),
                     [&](Value value) { return dependent.contains(value); }))
      dependent.insert_range(op.getResults());

  selection.candidates.resize(accumulators.size());
  for (auto [component, result] : llvm::enumerate(selection.results))
    if (!selection.collectChoice(result, component, dependent) ||
        !selection.candidates[component])
      return std::nullopt;
  for (Operation *op : llvm::to_vector(selection.ops))
    if (isa<arith::SelectOp>(op) &&
        !selection.collectCondition(op->getOperand(0)))
      return std::nullopt;

  // Nothing else may observe a partial result.
  for (Value value : dependent)
    for (OpOperand &use : value.getUses())
      if (!selection.ops.contains(use.getOwner()) &&
          !llvm::is_contained(updated, &use))
        return std::nullopt;

  selection.ops = topologicalSort(selection.ops);
  if (selection.mixesSignedness() || !selection.proveAssociative())
    return std::nullopt;
  return selection;
}

//===----------------------------------------------------------------------===//
// Proof
//===----------------------------------------------------------------------===//

using Tuple = SmallVector<Attribute>;

/// Returns enough values to order three operands in every way. Floats add a
/// pair that is equal yet distinct, and a NaN.
static Tuple getSamples(Type type) {
  if (!isa<FloatType>(type))
    return {IntegerAttr::get(type, 1), IntegerAttr::get(type, 2),
            IntegerAttr::get(type, 3)};
  return {FloatAttr::get(type, -1.0), FloatAttr::get(type, -0.0),
          FloatAttr::get(type, 0.0), FloatAttr::get(type, 1.0),
          FloatAttr::get(type, APFloat::getQNaN(
                                   cast<FloatType>(type).getFloatSemantics()))};
}

static SmallVector<Tuple> getSampleTuples(TypeRange types) {
  SmallVector<Tuple> tuples(1);
  for (Type type : types)
    for (const Tuple &prefix : std::exchange(tuples, {}))
      for (Attribute sample : getSamples(type))
        tuples.emplace_back(prefix).push_back(sample);
  return tuples;
}

static bool hasNaN(const Tuple &tuple) {
  return llvm::any_of(
      tuple, [](Attribute value) { return matchPattern(value, m_NaNFloat()); });
}

Tuple Selection::evaluate(ArrayRef<Attribute> lhs,
                          ArrayRef<Attribute> rhs) const {
  DenseMap<Value, Attribute> values;
  for (unsigned component : llvm::seq(lhs.size())) {
    values[accumulators[component]] = lhs[component];
    values[candidates[component]] = rhs[component];
  }
  auto lookup = [&](Value value) { return values.lookup(value); };
  for (Operation *op : ops) {
    SmallVector<OpFoldResult, 1> folded;
    if (failed(
            op->fold(llvm::map_to_vector(op->getOperands(), lookup), folded)) ||
        folded.empty())
      return {};
    auto alias = dyn_cast<Value>(folded.front());
    Attribute result = alias ? lookup(alias) : cast<Attribute>(folded.front());
    if (!result)
      return {};
    values[op->getResult(0)] = result;
  }
  return Tuple(llvm::map_range(results, lookup));
}

bool Selection::proveAssociative() {
  SmallVector<Tuple> tuples = getSampleTuples(ValueRange(results).getTypes());
  unsigned size = tuples.size();
  SmallVector<unsigned> table;
  for (const Tuple &lhs : tuples) {
    for (const Tuple &rhs : tuples) {
      const Tuple *result = llvm::find(tuples, evaluate(lhs, rhs));
      if (result == tuples.end())
        return false;
      table.push_back(result - tuples.begin());
    }
  }

  // The initial value is only ever leftmost, so there a NaN must be allowed.
  auto combine = [&](unsigned a, unsigned b) { return table[a * size + b]; };
  for (unsigned b : llvm::seq(size)) {
    for (unsigned a : llvm::seq(hasNaN(tuples[b]) ? size : 0)) {
      nanSkipped &= combine(a, b) == a;
      nanTaken &= combine(a, b) == b;
    }
    for (unsigned c : llvm::seq(size)) {
      if (llvm::all_of(llvm::seq(size), [&](unsigned a) {
            return combine(combine(a, b), c) == combine(a, combine(b, c));
          }))
        continue;
      if (!hasNaN(tuples[b]) && !hasNaN(tuples[c]))
        return false;
      nanExcluded = true;
    }
  }
  return true;
}

SmallVector<Value> Selection::createCombination(OpBuilder &builder,
                                                ValueRange lhs,
                                                ValueRange rhs) const {
  IRMapping mapping;
  mapping.map(accumulators, lhs);
  mapping.map(candidates, rhs);
  for (Operation *op : ops)
    builder.clone(*op, mapping);
  return llvm::map_to_vector(
      results, [&](Value result) { return mapping.lookup(result); });
}
