//===- Ranges.h - The bounds of integers ------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_ANALYSIS_RANGES_H
#define TPAL_ANALYSIS_RANGES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Interfaces/InferIntRangeInterface.h"
#include "llvm/ADT/SetVector.h"

namespace mlir::tpal {

/// Applies upstream's rules for the ranges of integers to a whole module.
///
/// Upstream's own analysis knows nothing of a value that changes in a loop or a
/// recursion. This one keeps its sign. It also knows that a *counter*, which
/// moves from a small start in small steps, cannot overflow in the time that a
/// program has.
class Ranges {
public:
  explicit Ranges(ModuleOp module);

  /// `integer` is a scalar. One that was made later may have any value.
  ConstantIntRanges get(Value integer) const;

private:
  struct State {
    ConstantIntRanges range;
    bool isCounter = false;
    unsigned numChanges = 0;
  };

  void findFlows(ModuleOp module);
  void visit(Operation *op);
  void visitArithmetic(InferIntRangeInterface op);
  void widen(Value value, ConstantIntRanges range, bool isCounter);

  DenseMap<Value, State> states;
  /// The values that control flow, or a call, makes of an operand.
  DenseMap<OpOperand *, SmallVector<Value>> flows;
  DenseSet<Value> merges;
  SetVector<Operation *> pending;
};

} // namespace mlir::tpal

#endif // TPAL_ANALYSIS_RANGES_H
