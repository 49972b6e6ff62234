//===- Choice.h - A step that keeps the better of two -----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_LIB_TRANSFORMS_SHARING_CHOICE_H
#define TPAL_LIB_TRANSFORMS_SHARING_CHOICE_H

#include "Dependents.h"

namespace mlir::tpal {

/// Selects that replace some of the values that a loop carries with candidates,
/// if those compare as better. What is compared may be any function of a tuple,
/// which is called a *key*: `abs(x) > abs(best)` is a choice too.
class Choice {
public:
  /// `condition` picks `candidates` if it has the value `takes`, and else
  /// `old`. This adds ops at `builder`.
  static std::optional<Choice> match(OpBuilder &builder, scf::ForOp loop,
                                     const Dependents &dependents,
                                     Value condition, bool takes,
                                     ValueRange old, ValueRange candidates);

  /// Whether the candidates take part at all. Null if they always do.
  Value getGate() const { return gate; }
  /// Whether they win against anything before them. Null if they never do.
  Value getRestart() const { return restart; }

  /// Builds the better of two tuples, which is associative.
  SmallVector<Value> createCombination(OpBuilder &builder, ValueRange lhs,
                                       ValueRange rhs) const;

private:
  struct Key {
    /// As the loop computes it, for the old values and for the candidates.
    Value ofOld, ofCandidates;
  };

  bool findKeys(OpBuilder &builder, Value test, const Dependents &dependents);
  bool isFunctionOfOld(Value key, const Dependents &dependents) const;
  Value createKey(OpBuilder &builder, Value key, ValueRange tuple) const;
  Value createCondition(OpBuilder &builder, Value test, ValueRange lhsKeys,
                        ValueRange rhsKeys) const;
  bool prove(OpBuilder &builder);

  scf::ForOp loop;
  Value condition, gate, restart;
  bool takes = true;
  SmallVector<Value> old, candidates;
  SmallVector<Key> keys;
};

} // namespace mlir::tpal

#endif // TPAL_LIB_TRANSFORMS_SHARING_CHOICE_H
