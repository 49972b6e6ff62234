//===- Dependences.h - Whether two parts can meet ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Two accesses meet if their indices are equal, in two parts that both run
// them. That is a system of inequalities, in the symbols of one part and their
// twins. If it has no solution the parts are independent. If it has some only
// for certain run-time values, its projection onto those is a *hazard* to test
// for.
//
// An index such as `i * n + j` is first divided by its stride. The indices are
// then equal only if the quotients and the remainders are, or if the remainders
// can differ by the stride.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_ANALYSIS_DEPENDENCES_H
#define TPAL_ANALYSIS_DEPENDENCES_H

#include "TPAL/Analysis/DistinctBuffers.h"
#include "TPAL/Analysis/Footprint.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/MapVector.h"

#include <set>

namespace mlir::tpal {

/// What a proof has assumed, all of which can be tested ahead of the scope.
struct Assumptions {
  /// The elements of an array from the least of `firsts` to the greatest of
  /// `lasts` ascend. Each is `offset + stride * iteration`, at the first or the
  /// last iteration.
  struct Ascent {
    std::set<Polynomial> firsts;
    std::set<std::pair</*offset=*/Polynomial, /*stride=*/int64_t>> lasts;
    /// Whether the first is not negative, too.
    bool isNatural = false;
  };

  bool empty() const {
    return hazards.empty() && apart.empty() && ascents.empty() &&
           unheld.empty();
  }

  /// Of each of these, some fact is false.
  std::set<Facts> hazards;
  /// Two arrays that do not overlap, unless they are the same and the flag is
  /// set. With a null second, the first does not overlap itself.
  llvm::MapVector<std::pair<Value, Value>, bool> apart;
  llvm::MapVector<Value, Ascent> ascents;
  /// Arrays that no container holds.
  SetVector<Value> unheld;
};

/// Compares the accesses of different iterations or branches.
class Dependences {
public:
  /// What a data structure promises of the unsigned numbers that a load finds:
  /// that they never descend along the array, or differ between iterations.
  enum class Order { Unknown, Ascending, Distinct };
  using OrderFinder = std::function<Order(memref::LoadOp)>;

  Dependences(Footprint &footprint, DistinctBuffers &buffers,
              OrderFinder findOrder = nullptr)
      : footprint(footprint), symbols(footprint.symbols), buffers(buffers),
        findOrder(std::move(findOrder)) {}

  /// Whether two different parts, one making each access, never touch the same
  /// element. Adds to `assumptions` what that rests on.
  bool separate(const Access &first, const Access &second,
                Assumptions &assumptions);

  /// The same for accesses with one root, assuming only that it does not
  /// overlap itself.
  bool areSeparate(const Access &first, const Access &second);

  /// Whether two roots are apart, or can be assumed to be.
  bool separateArrays(Value first, Value second, Assumptions &assumptions,
                      bool mayBeSame = false);

  using Conflict = std::pair<const Access *, const Access *>;

  /// Returns two accesses that are not separate, though one of them writes and
  /// they are not `harmless`.
  std::optional<Conflict>
  findConflict(Assumptions &assumptions,
               function_ref<bool(const Access &, const Access &)> harmless);

private:
  /// Compares the indices, as if the accesses had one root. `assumptions` may
  /// be null, here and below, to allow none.
  bool separateElements(const Access &first, const Access &second,
                        Assumptions *assumptions);
  /// Shows that under `facts` the `gaps` are not all zero.
  bool excludeMeeting(const Facts &facts, ArrayRef<Polynomial> gaps,
                      Assumptions *assumptions, unsigned depth = 0);
  bool isImpossible(const Facts &facts, Assumptions *assumptions);
  bool takeDifferentSlots(const Facts &facts, ArrayRef<Symbol> mentioned);
  bool areInDifferentSegments(Facts facts, ArrayRef<Symbol> mentioned,
                              Assumptions &assumptions);
  /// An element of an array that the scope does not change, which each
  /// iteration loads from `offset + stride * iteration`.
  struct Bound {
    Symbol symbol;
    Value array;
    Polynomial position, offset;
    int64_t stride;
  };
  SmallVector<Bound> findBounds(ArrayRef<Symbol> mentioned);
  /// Returns the facts that the indices in `facts` do not wrap, for those of
  /// which that can be tested.
  Facts assumeNoWraps(Facts facts, Assumptions &assumptions);
  bool assumeNotNegative(const Polynomial &index, Facts facts,
                         Assumptions &assumptions);
  /// Returns the least value that a counter has, if `symbol` is read from one.
  std::optional<Polynomial> getLeastCount(Symbol symbol);
  bool contradictPromises(Facts facts, ArrayRef<Symbol> mentioned);
  /// Assumes that `hazard`, which extends `facts`, does not arise. Fails if
  /// only short loops could avoid it.
  bool assumeAway(const Facts &facts, const Facts &hazard,
                  Assumptions &assumptions);
  /// Returns the one access that gives `symbol` its value, or null.
  const Access *getSource(Symbol symbol, bool mayBeWidened = false) const;
  bool onlyCountsUp(Value root);

  Footprint &footprint;
  Symbols &symbols;
  DistinctBuffers &buffers;
  OrderFinder findOrder;
  unsigned numProofs = 0;
};

} // namespace mlir::tpal

#endif // TPAL_ANALYSIS_DEPENDENCES_H
