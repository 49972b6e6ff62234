//===- Selection.h - Reductions that pick -----------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_ANALYSIS_SELECTION_H
#define TPAL_ANALYSIS_SELECTION_H

#include "mlir/IR/Builders.h"
#include "llvm/ADT/SetVector.h"

#include <optional>

namespace mlir::tpal {

/// A proof that a block chooses between some accumulators and as many
/// candidates, as an argmax does, and that this choice is associative.
///
/// The choice is made of compares, selects, minima, maxima and i1 logic, so it
/// depends only on how the values of each component are ordered. Three operands
/// can be ordered in few ways, and all of them are tried.
class Selection {
public:
  /// Matches the flow from `accumulators` to `updated`, operands of their
  /// block's terminator.
  static std::optional<Selection> match(ArrayRef<BlockArgument> accumulators,
                                        ArrayRef<OpOperand *> updated);

  /// For each accumulator, the value that may take its place.
  ArrayRef<Value> getCandidates() const { return candidates; }

  /// Whether the proof holds only if no candidate is a NaN. So it is for
  /// `x > max ? x : max`, which skips a NaN unless that comes first.
  bool excludesNaN() const { return nanExcluded; }

  /// If so, whether a candidate with a NaN is never chosen, or always.
  bool skipsNaN() const { return nanSkipped; }
  bool takesNaN() const { return nanTaken; }

  SmallVector<Value> createCombination(OpBuilder &builder, ValueRange lhs,
                                       ValueRange rhs) const;

private:
  bool collectChoice(Value value, unsigned component,
                     const DenseSet<Value> &dependent);
  bool collectCondition(Value value);
  bool mixesSignedness() const;
  /// Folds the choice between constants; empty on failure.
  SmallVector<Attribute> evaluate(ArrayRef<Attribute> lhs,
                                  ArrayRef<Attribute> rhs) const;
  bool proveAssociative();

  SmallVector<Value> accumulators, candidates, results;
  /// The component to which each of the values being chosen from belongs.
  DenseMap<Value, unsigned> components;
  /// The ops that make the choice, definitions first.
  SetVector<Operation *> ops;
  bool nanExcluded = false, nanSkipped = true, nanTaken = true;
};

} // namespace mlir::tpal

#endif // TPAL_ANALYSIS_SELECTION_H
