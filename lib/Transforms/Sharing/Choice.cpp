//===- Choice.cpp - A step that keeps the better of two -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Choice.h"

#include "TPAL/Analysis/Selection.h"
#include "TPAL/Dialect/Transforms/Utils.h"

using namespace mlir;
using namespace mlir::tpal;

/// Keys are small, and share their parts.
constexpr unsigned kMaxKeyDepth = 8, kMaxKeyParts = 32;

static bool isComparison(Operation *op) {
  return isa_and_present<arith::CmpFOp, arith::CmpIOp>(op);
}

static bool areEquivalent(Value lhs, Value rhs, unsigned depth = kMaxKeyDepth) {
  Operation *left = lhs.getDefiningOp(), *right = rhs.getDefiningOp();
  auto compareOperands = [&](Value first, Value second) {
    return success(areEquivalent(first, second, depth - 1));
  };
  return lhs == rhs ||
         (depth != 0 && left && right && left->getNumResults() == 1 &&
          left->getNumRegions() == 0 && isMemoryEffectFree(left) &&
          OperationEquivalence::isEquivalentTo(
              left, right, compareOperands, nullptr,
              OperationEquivalence::IgnoreLocations));
}

bool Choice::isFunctionOfOld(Value key, const Dependents &dependents) const {
  SetVector<Value> parts;
  parts.insert(key);
  for (unsigned next = 0; next < parts.size(); ++next) {
    Operation *op = parts[next].getDefiningOp();
    if (llvm::is_contained(old, parts[next]) ||
        scf::ForOp(loop).isDefinedOutsideOfLoop(parts[next]))
      continue;
    if (!op || op->getNumRegions() != 0 || op->getNumResults() != 1 ||
        !isPure(op))
      return false;
    parts.insert_range(op->getOperands());
  }
  return dependents.contains(key) && parts.size() <= kMaxKeyParts;
}

Value Choice::createKey(OpBuilder &builder, Value key, ValueRange tuple) const {
  if (const Value *own = llvm::find(old, key); own != old.end())
    return tuple[own - old.begin()];
  if (scf::ForOp(loop).isDefinedOutsideOfLoop(key))
    return key;
  Operation *op = key.getDefiningOp();
  IRMapping mapping;
  for (Value operand : op->getOperands())
    mapping.map(operand, createKey(builder, operand, tuple));
  Operation *copy = builder.clone(*op, mapping);
  SmallVector<Value> folded;
  if (failed(builder.tryFold(copy, folded)) || folded.empty())
    return copy->getResult(0);
  copy->erase();
  return folded.front();
}

bool Choice::findKeys(OpBuilder &builder, Value test,
                      const Dependents &dependents) {
  Operation *op = test.getDefiningOp();
  if (isa_and_present<arith::AndIOp, arith::ConstantOp, arith::OrIOp,
                      arith::SelectOp, arith::XOrIOp>(op))
    return llvm::all_of(op->getOperands(), [&](Value part) {
      return findKeys(builder, part, dependents);
    });
  if (!isComparison(op))
    return false;
  for (auto [own, other] : {std::pair(op->getOperand(0), op->getOperand(1)),
                            std::pair(op->getOperand(1), op->getOperand(0))}) {
    if (!dependents.contains(own) || dependents.contains(other) ||
        llvm::any_of(keys,
                     [&, own = own](Key key) { return key.ofOld == own; }))
      continue;
    if (!isFunctionOfOld(own, dependents) ||
        !areEquivalent(createKey(builder, own, candidates), other))
      return false;
    keys.push_back({own, other});
  }
  return true;
}

/// Returns null if `test` compares something that is no key.
Value Choice::createCondition(OpBuilder &builder, Value test,
                              ValueRange lhsKeys, ValueRange rhsKeys) const {
  Operation *op = test.getDefiningOp();
  IRMapping mapping;
  for (auto [key, lhs, rhs] : llvm::zip_equal(keys, lhsKeys, rhsKeys)) {
    mapping.map(key.ofOld, lhs);
    mapping.map(key.ofCandidates, rhs);
  }
  for (Value operand : op->getOperands()) {
    Value part = isComparison(op)
                     ? mapping.lookupOrNull(operand)
                     : createCondition(builder, operand, lhsKeys, rhsKeys);
    if (!part)
      return nullptr;
    mapping.map(operand, part);
  }
  return builder.clone(*op, mapping)->getResult(0);
}

/// Puts the choice to `Selection`, with the keys and one more value to choose.
bool Choice::prove(OpBuilder &builder) {
  Location loc = condition.getLoc();
  OwningOpRef<scf::ExecuteRegionOp> scratch =
      scf::ExecuteRegionOp::create(builder, loc, TypeRange());
  Block &block = scratch->getRegion().emplaceBlock();
  SmallVector<Type> types =
      llvm::map_to_vector(keys, [](Key key) { return key.ofOld.getType(); });
  types.push_back(builder.getI32Type());
  SmallVector<Location> locs(types.size(), loc);
  SmallVector<BlockArgument> lhs(block.addArguments(types, locs));
  SmallVector<BlockArgument> rhs(block.addArguments(types, locs));
  OpBuilder inner(builder.getContext());
  inner.setInsertionPointToStart(&block);
  Value test = createCondition(inner, condition, ArrayRef(lhs).drop_back(),
                               ArrayRef(rhs).drop_back());
  if (!test)
    return false;
  SmallVector<Value> chosen;
  for (auto [first, second] :
       llvm::zip_equal(takes ? rhs : lhs, takes ? lhs : rhs))
    chosen.push_back(arith::SelectOp::create(inner, loc, test, first, second));
  Operation *yield = YieldOp::create(inner, loc, chosen);
  std::optional<Selection> selection = Selection::match(
      lhs, llvm::to_vector(llvm::make_pointer_range(yield->getOpOperands())));
  if (!selection || !selection->excludesNaN())
    return selection.has_value();
  if (!selection->skipsNaN() && !selection->takesNaN())
    return false;

  Value hasNaN = createBool(builder, loc, false);
  for (Key key : keys)
    if (isa<FloatType>(key.ofOld.getType()))
      hasNaN = builder.createOrFold<arith::OrIOp>(
          loc,
          arith::CmpFOp::create(builder, loc, arith::CmpFPredicate::UNO,
                                key.ofCandidates, key.ofCandidates),
          hasNaN);
  if (selection->takesNaN()) {
    restart = hasNaN;
    return true;
  }
  Value isOrdered = arith::XOrIOp::create(builder, loc, hasNaN,
                                          createBool(builder, loc, true));
  gate =
      gate ? arith::AndIOp::create(builder, loc, gate, isOrdered) : isOrdered;
  return true;
}

std::optional<Choice> Choice::match(OpBuilder &builder, scf::ForOp loop,
                                    const Dependents &dependents,
                                    Value condition, bool takes, ValueRange old,
                                    ValueRange candidates) {
  Choice choice;
  choice.loop = loop;
  choice.takes = takes;
  choice.old = old;
  choice.candidates = candidates;
  // Peel off what does not compare, as in `i % 2 and x > best`.
  while (auto both =
             takes ? condition.getDefiningOp<arith::AndIOp>() : nullptr) {
    bool isLeft = dependents.contains(both.getLhs());
    Value other = both->getOperand(isLeft);
    if (dependents.contains(other))
      break;
    choice.gate = choice.gate ? arith::AndIOp::create(builder, both.getLoc(),
                                                      choice.gate, other)
                              : other;
    condition = both->getOperand(!isLeft);
  }
  choice.condition = condition;
  if (!choice.findKeys(builder, condition, dependents) ||
      !choice.prove(builder))
    return std::nullopt;
  return choice;
}

SmallVector<Value> Choice::createCombination(OpBuilder &builder, ValueRange lhs,
                                             ValueRange rhs) const {
  auto getKeys = [&](ValueRange tuple) {
    return llvm::map_to_vector(
        keys, [&](Key key) { return createKey(builder, key.ofOld, tuple); });
  };
  SmallVector<Value> lhsKeys = getKeys(lhs);
  Value test = createCondition(builder, condition, lhsKeys, getKeys(rhs));
  SmallVector<Value> chosen;
  for (auto [first, second] :
       llvm::zip_equal(takes ? rhs : lhs, takes ? lhs : rhs))
    chosen.push_back(
        arith::SelectOp::create(builder, test.getLoc(), test, first, second));
  return chosen;
}
