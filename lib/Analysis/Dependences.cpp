//===- Dependences.cpp - Whether two parts can meet -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Analysis/Dependences.h"

#include "TPAL/Analysis/Effects.h"
#include "TPAL/Dialect/Analysis/Effort.h"
#include "TPAL/Dialect/IR/TPALOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::tpal;

/// Each takes up to a millisecond, and their number is quadratic in the
/// accesses.
constexpr unsigned kMaxProofs = 5000;
/// The most strides that an index is divided by.
constexpr unsigned kMaxStrides = 3;

static Facts with(Facts facts, ArrayRef<Polynomial> more) {
  facts.append(more.begin(), more.end());
  return facts;
}

static Facts withZeros(Facts facts, ArrayRef<Polynomial> zeros) {
  for (const Polynomial &zero : zeros)
    addEquality(facts, zero);
  return facts;
}

/// Returns the factors of what varies in `index`, unless they are constants.
static std::set<Polynomial> findStrides(const Polynomial &index,
                                        const Symbols &symbols) {
  std::set<Polynomial> strides;
  for (const auto &term : index.getTerms())
    for (Symbol symbol : term.first)
      if (Polynomial stride = index.getCoefficient(symbol);
          symbols[symbol].varies && !symbols.varies(stride) &&
          stride.getDegree() > 0 && !strides.count(0 - stride))
        strides.insert(stride);
  return strides;
}

/// Whether `value`, converted or wrapped, is a bound of a loop or of a slice.
static bool isBound(Value value) {
  SetVector<Value> derived;
  derived.insert(value);
  for (unsigned next = 0; next < derived.size(); ++next) {
    for (Operation *user : derived[next].getUsers()) {
      if (isa<LoopLikeOpInterface, arith::MinSIOp, arith::MaxSIOp>(user))
        return true;
      if (isa<arith::ArithDialect>(user->getDialect()))
        derived.insert_range(user->getResults());
    }
  }
  return false;
}

const Access *Dependences::getSource(Symbol symbol, bool mayBeWidened) const {
  const Symbols::Meaning &meaning = symbols[symbol];
  if (!meaning.varies || !meaning.value || meaning.dim ||
      (meaning.context && meaning.context->isBlurred))
    return nullptr;
  Value value = meaning.value;
  if (auto widened = value.getDefiningOp<arith::ExtUIOp>();
      widened && mayBeWidened)
    value = widened.getIn();
  auto isSource = [&](const Access &access) {
    return access.op == value.getDefiningOp() &&
           access.context == meaning.context &&
           access.op->getResult(0) == value;
  };
  ArrayRef<Access> accesses = footprint.getAccesses();
  const Access *source = llvm::find_if(accesses, isSource);
  return llvm::count_if(accesses, isSource) == 1 && source->root &&
                 source->isExact
             ? source
             : nullptr;
}

//===----------------------------------------------------------------------===//
// Indices that come from memory
//===----------------------------------------------------------------------===//

bool Dependences::onlyCountsUp(Value root) {
  return llvm::all_of(footprint.getAccesses(), [&](const Access &access) {
    return access.root != root || access.kind == Access::Read ||
           (isCount(access.op) &&
            symbols.imply(access.facts,
                          footprint.indices.get(access.op->getOperand(0),
                                                access.context)));
  });
}

/// A counter that only grows hands out each range [old, old + amount) once.
bool Dependences::takeDifferentSlots(const Facts &facts,
                                     ArrayRef<Symbol> mentioned) {
  for (Symbol own : mentioned) {
    const Access *first = Symbols::isTwin(own) ? nullptr : getSource(own);
    if (!first || !isCount(first->op) || !onlyCountsUp(first->root))
      continue;
    for (Symbol other : llvm::make_filter_range(mentioned, Symbols::isTwin)) {
      const Access *second = getSource(other);
      if (!second || !isCount(second->op) || second->root != first->root)
        continue;
      auto getAmount = [&](const Access *access) {
        return footprint.indices.get(access->op->getOperand(0),
                                     access->context);
      };
      Polynomial gap = Polynomial::of(other) - Polynomial::of(own);
      SmallVector<Polynomial> cases{
          gap - getAmount(first), 0 - gap - symbols.getTwin(getAmount(second))};
      // Or else they use different counters.
      for (auto [left, right] :
           llvm::zip_equal(first->indices, second->indices))
        cases.append({left - symbols.getTwin(right) - 1,
                      symbols.getTwin(right) - left - 1});
      if (llvm::all_of(cases, [&](const Polynomial &each) {
            return symbols.areContradictory(with(facts, each));
          }))
        return true;
    }
  }
  return false;
}

SmallVector<Dependences::Bound>
Dependences::findBounds(ArrayRef<Symbol> mentioned) {
  if (getLoopRanges(footprint.getScope()).size() != 1)
    return {};
  Symbol iteration = footprint.indices.getIterationNumber(0);
  SmallVector<Bound> bounds;
  for (Symbol symbol : mentioned) {
    const Access *load = getSource(symbol);
    if (!load || !isa<memref::LoadOp>(load->op) || load->indices.size() != 1 ||
        load->op->getResult(0).getType().isInteger(1) ||
        llvm::any_of(footprint.getAccesses(), [&](const Access &access) {
          return access.root == load->root && access.kind != Access::Read;
        }))
      continue;
    const Polynomial &position = load->indices.front();
    auto [stride, offset] = position.divide(Polynomial::of(iteration));
    if (int64_t known = stride.getConstant().value_or(0);
        known > 0 && !offset.mentions([&](Symbol each) {
          return !symbols[each].isAvailable;
        }))
      bounds.push_back(
          {symbol, load->root,
           Symbols::isTwin(symbol) ? symbols.getTwin(position) : position,
           offset, known});
  }
  return bounds;
}

/// As for `starts[i] <= j < starts[i + 1]`, if `starts` ascends.
bool Dependences::areInDifferentSegments(Facts facts,
                                         ArrayRef<Symbol> mentioned,
                                         Assumptions &assumptions) {
  SmallVector<Bound> bounds = findBounds(mentioned);
  auto ascents = assumptions.ascents;
  Facts original = facts;
  for (const Bound &earlier : bounds) {
    for (const Bound &later : bounds) {
      if (earlier.array != later.array ||
          Symbols::isTwin(earlier.symbol) == Symbols::isTwin(later.symbol) ||
          !symbols.imply(original, later.position - earlier.position))
        continue;
      facts.push_back(Polynomial::of(later.symbol) -
                      Polynomial::of(earlier.symbol));
      ascents[earlier.array].firsts.insert(earlier.offset);
      ascents[earlier.array].lasts.insert({later.offset, later.stride});
    }
  }
  if (facts.size() == original.size() || !symbols.areContradictory(facts))
    return false;
  assumptions.ascents = ascents;
  return true;
}

bool Dependences::contradictPromises(Facts facts, ArrayRef<Symbol> mentioned) {
  // Pairs of facts, of which the first implies the second.
  SmallVector<std::pair<Polynomial, Polynomial>> rules;
  for (Symbol own :
       llvm::make_filter_range(mentioned, std::not_fn(Symbols::isTwin))) {
    for (Symbol other : llvm::make_filter_range(mentioned, Symbols::isTwin)) {
      const Access *first = getSource(own, /*mayBeWidened=*/true);
      const Access *second = getSource(other, /*mayBeWidened=*/true);
      if (!first || !second || first->root != second->root)
        continue;
      auto getOrder = [&](const Access *access) {
        auto load = dyn_cast<memref::LoadOp>(access->op);
        return load && access->indices.size() == 1 ? findOrder(load)
                                                   : Order::Unknown;
      };
      Order order = getOrder(first);
      if (order == Order::Unknown || order != getOrder(second))
        continue;
      Polynomial gap = Polynomial::of(other) - Polynomial::of(own);
      Polynomial distance =
          symbols.getTwin(second->indices.front()) - first->indices.front();
      if (order == Order::Ascending)
        rules.append({{distance, gap}, {0 - distance, 0 - gap}});
      else if (symbols.areContradictory(with(facts, gap - 1)) &&
               symbols.areContradictory(with(facts, -1 - gap)))
        return true;
    }
  }
  // The order of one level's segments gives that of the next.
  for (size_t numKnown = 0;
       std::exchange(numKnown, facts.size()) != facts.size();)
    llvm::erase_if(rules, [&](const auto &rule) {
      bool applies = symbols.imply(facts, rule.first);
      if (applies)
        facts.push_back(rule.second);
      return applies;
    });
  return symbols.areContradictory(facts);
}

//===----------------------------------------------------------------------===//
// Indices that may count from the end
//===----------------------------------------------------------------------===//

std::optional<Polynomial> Dependences::getLeastCount(Symbol symbol) {
  const Access *source = getSource(symbol);
  if (!source || !isCount(source->op) || !onlyCountsUp(source->root))
    return std::nullopt;
  // The slots of an atomic come in any order, so of two stores either may win.
  if (source->kind == Access::Atomic)
    return 0;
  Operation *scope = footprint.getScope();
  for (Operation *op = scope->getPrevNode(); op; op = op->getPrevNode()) {
    auto store = dyn_cast<memref::StoreOp>(op);
    if (store && store.getMemref() == source->root && source->indices.empty())
      return footprint.indices.get(store.getValue(), nullptr);
    if (!isMemoryEffectFree(op) && !isa<memref::AllocaOp>(op) &&
        !(store && buffers.areDistinct(store.getMemref(), source->root)))
      break;
  }
  return std::nullopt;
}

bool Dependences::assumeNotNegative(const Polynomial &index, Facts facts,
                                    Assumptions &assumptions) {
  if (++numProofs > kMaxProofs)
    return false;
  // In `i * n + j`, it is enough that none of the three is negative.
  for (const Polynomial &stride : findStrides(index, symbols)) {
    auto [quotient, remainder] = index.divide(stride);
    for (int64_t borrowed : {0, 1}) {
      Assumptions tried = assumptions;
      if (assumeNotNegative(stride, facts, tried) &&
          assumeNotNegative(quotient - borrowed, facts, tried) &&
          assumeNotNegative(remainder + stride * borrowed, facts, tried)) {
        assumptions = tried;
        return true;
      }
    }
  }

  Assumptions tried = assumptions;
  Facts all{index};
  SetVector<Symbol> mentioned = symbols.complete(all);
  // Nothing bounds a minimum from below, so each of its operands must do.
  for (Symbol symbol : mentioned) {
    Facts candidates = symbols[symbol].candidates;
    if (candidates.empty() || !(index == Polynomial::of(symbol)))
      continue;
    if (!llvm::all_of(candidates, [&](const Polynomial &each) {
          return assumeNotNegative(each, facts, tried);
        }))
      return false;
    assumptions = tried;
    return true;
  }
  for (const Bound &bound : findBounds(mentioned.getArrayRef())) {
    // Only what starts a loop or a slice is likely to ascend.
    if (!isBound(symbols[bound.symbol].value))
      continue;
    Assumptions::Ascent &ascent = tried.ascents[bound.array];
    ascent.firsts.insert(bound.offset);
    ascent.lasts.insert({bound.offset, bound.stride});
    ascent.isNatural = true;
    facts.push_back(Polynomial::of(bound.symbol));
  }
  for (Symbol symbol : mentioned)
    if (std::optional<Polynomial> least = getLeastCount(symbol))
      facts.push_back(Polynomial::of(symbol) - *least);
  Facts hazard = with(facts, -1 - index);
  if (!symbols.areContradictory(hazard) && !assumeAway(facts, hazard, tried))
    return false;
  assumptions = tried;
  return true;
}

Facts Dependences::assumeNoWraps(Facts facts, Assumptions &assumptions) {
  std::set<Symbol> shifts;
  for (Symbol symbol : symbols.complete(facts))
    if (symbols[symbol].unwrapped)
      shifts.insert(symbol - Symbols::isTwin(symbol));
  // An index may be made of earlier ones.
  Facts zeros, twins;
  for (Symbol shift : shifts) {
    auto [index, known] =
        symbols[shift].unwrapped.value_or(std::pair<Polynomial, Facts>());
    if (!assumeNotNegative(index, with(known, zeros), assumptions))
      continue;
    addEquality(zeros, Polynomial::of(shift));
    addEquality(twins, symbols.getTwin(Polynomial::of(shift)));
  }
  return with(zeros, twins);
}

//===----------------------------------------------------------------------===//
// Elements
//===----------------------------------------------------------------------===//

bool Dependences::isImpossible(const Facts &facts, Assumptions *assumptions) {
  if (symbols.areContradictory(facts))
    return true;
  Facts all = facts;
  SetVector<Symbol> mentioned = symbols.complete(all);
  return takeDifferentSlots(facts, mentioned.getArrayRef()) ||
         (findOrder && contradictPromises(facts, mentioned.getArrayRef())) ||
         (assumptions &&
          areInDifferentSegments(facts, mentioned.getArrayRef(), *assumptions));
}

bool Dependences::assumeAway(const Facts &facts, const Facts &hazard,
                             Assumptions &assumptions) {
  Facts usual = facts, all = hazard;
  auto makeLarge = [&](const Polynomial &count) {
    for (int64_t least : {1 << 16, 1 << 8, 1 << 3})
      if (!symbols.areContradictory(with(usual, count - least)))
        return usual.push_back(count - least);
  };
  for (Symbol symbol : symbols.complete(all))
    if (symbols[symbol].counts)
      makeLarge(Polynomial::of(symbol));

  Facts avoidable;
  for (const Polynomial &fact : symbols.project(hazard))
    if (llvm::all_of(
            fact.getTerms(),
            [](const auto &term) { return abs(term.second) <= INT64_MAX; }) &&
        !symbols.imply(usual, fact))
      avoidable.push_back(fact);
  if (avoidable.empty())
    return false;
  assumptions.hazards.insert(avoidable);
  return true;
}

bool Dependences::excludeMeeting(const Facts &facts, ArrayRef<Polynomial> gaps,
                                 Assumptions *assumptions, unsigned depth) {
  if (++numProofs > kMaxProofs)
    return false;
  Facts meeting = withZeros(facts, gaps);
  if (isImpossible(meeting, assumptions))
    return true;

  for (auto [number, gap] : llvm::enumerate(gaps)) {
    SmallVector<Polynomial> others(gaps);
    others.erase(others.begin() + number);

    for (const Polynomial &stride : findStrides(gap, symbols)) {
      if (depth == kMaxStrides)
        break;
      auto [quotient, remainder] = gap.divide(stride);
      Assumptions tried = assumptions ? *assumptions : Assumptions();
      Assumptions *allowed = assumptions ? &tried : nullptr;
      auto staysBelowStride = [&](const Polynomial &distance) {
        Facts hazard = with(withZeros(facts, others),
                            {distance - stride, distance + stride});
        return isImpossible(hazard, allowed) ||
               (allowed && assumeAway(facts, hazard, *allowed));
      };
      SmallVector<Polynomial> split = others;
      split.append({quotient, remainder});
      if (!staysBelowStride(remainder) || !staysBelowStride(0 - remainder) ||
          !excludeMeeting(facts, split, allowed, depth + 1))
        continue;
      if (assumptions)
        *assumptions = tried;
      return true;
    }
  }
  return assumptions && assumeAway(facts, meeting, *assumptions);
}

bool Dependences::separateElements(const Access &first, const Access &second,
                                   Assumptions *assumptions) {
  SmallVector<Polynomial> gaps;
  for (auto [left, right] : llvm::zip_equal(first.indices, second.indices))
    gaps.push_back(left - symbols.getTwin(right));
  Facts facts = first.facts;
  for (const Polynomial &fact : second.facts)
    facts.push_back(symbols.getTwin(fact));

  // What is assumed of a dimension is needless if another settles the matter.
  unsigned rank = getLoopRanges(footprint.getScope()).size();
  auto isPlain = [&](unsigned dim) {
    Polynomial own = Polynomial::of(footprint.indices.getIterationNumber(dim));
    return llvm::any_of(gaps, [&](const Polynomial &gap) {
      auto [factor, rest] = gap.divide(own - symbols.getTwin(own));
      return rest == 0 && factor.getConstant().value_or(0) != 0;
    });
  };
  if (rank != 0 && llvm::all_of(llvm::seq(rank), isPlain))
    return true;
  if (assumptions)
    facts.append(assumeNoWraps(with(facts, gaps), *assumptions));
  if (rank == 0)
    return excludeMeeting(facts, gaps, assumptions);
  // Two iterations differ in some dimension, one way or the other.
  for (unsigned dim : llvm::seq(rank)) {
    Polynomial own = Polynomial::of(footprint.indices.getIterationNumber(dim));
    Polynomial distance = own - symbols.getTwin(own);
    if (!isPlain(dim) &&
        (!excludeMeeting(with(facts, distance - 1), gaps, assumptions) ||
         (&first != &second &&
          !excludeMeeting(with(facts, -1 - distance), gaps, assumptions))))
      return false;
    addEquality(facts, distance);
  }
  return true;
}

//===----------------------------------------------------------------------===//
// Arrays
//===----------------------------------------------------------------------===//

static bool canTestOverlap(Value array) {
  auto type = dyn_cast<MemRefType>(array.getType());
  return type && type.isStrided();
}

/// Returns the memref of which `array` is all, in whatever shape.
static Value getReshapedBuffer(Value array) {
  while (isa_and_present<memref::CastOp, memref::CollapseShapeOp,
                         memref::ExpandShapeOp>(array.getDefiningOp()))
    array = array.getDefiningOp()->getOperand(0);
  return array;
}

bool Dependences::separateArrays(Value first, Value second,
                                 Assumptions &assumptions, bool mayBeSame) {
  if (!first || !second ||
      getReshapedBuffer(first) == getReshapedBuffer(second))
    return false;
  if ((first.getDefiningOp<memref::GetGlobalOp>() &&
       second.getDefiningOp<memref::GetGlobalOp>()) ||
      buffers.areDistinct(first, second))
    return true;
  if (!canTestOverlap(first) || !canTestOverlap(second))
    return false;
  if (assumptions.apart.contains({second, first}))
    std::swap(first, second);
  assumptions.apart.try_emplace({first, second}, true).first->second &=
      mayBeSame;
  return true;
}

bool Dependences::separate(const Access &first, const Access &second,
                           Assumptions &assumptions) {
  if (isa<ParOp>(footprint.getScope()) && first.part == second.part)
    return true;
  if (!first.root || !second.root) {
    Value known = first.root ? first.root : second.root;
    if (!known || !(first.isHeld || second.isHeld) || !canTestOverlap(known))
      return false;
    assumptions.unheld.insert(known);
    return true;
  }
  if (first.root != second.root) {
    bool mayBeSame = !first.isOrdered() && !second.isOrdered() &&
                     first.indices.size() == second.indices.size() &&
                     !buffers.areDistinct(first.root, second.root) &&
                     separateElements(first, second, nullptr);
    return separateArrays(first.root, second.root, assumptions, mayBeSame);
  }
  if (!canTestOverlap(first.root) ||
      !separateElements(first, second, &assumptions))
    return false;
  if (!hasDistinctElements(first.root))
    assumptions.apart[{first.root, nullptr}] = false;
  return true;
}

bool Dependences::areSeparate(const Access &first, const Access &second) {
  return (isa<ParOp>(footprint.getScope()) && first.part == second.part) ||
         separateElements(first, second, nullptr);
}

std::optional<Dependences::Conflict> Dependences::findConflict(
    Assumptions &assumptions,
    function_ref<bool(const Access &, const Access &)> harmless) {
  ArrayRef<Access> accesses = footprint.getAccesses();
  for (const Access &writer : accesses) {
    if (writer.kind == Access::Read)
      continue;
    for (const Access &other : accesses)
      if ((other.kind == Access::Read || &other >= &writer) &&
          !harmless(writer, other) && !separate(writer, other, assumptions))
        return Conflict(&writer, &other);
  }
  // The bounds of segments must not change, even in their own iteration.
  for (auto &[arrays, mayBeSame] : assumptions.apart)
    mayBeSame &= !assumptions.ascents.contains(arrays.first) &&
                 !assumptions.ascents.contains(arrays.second);
  return std::nullopt;
}
