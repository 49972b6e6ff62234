//===- RangeTest.h - Conditions over a whole loop ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_TRANSFORMS_SAFETY_RANGETEST_H
#define TPAL_TRANSFORMS_SAFETY_RANGETEST_H

#include "TPAL/Dialect/Analysis/Effort.h"
#include "TPAL/Dialect/IR/TPALOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::tpal {

/// Builds one test, ahead of a loop, that some conditions hold in all of its
/// iterations.
///
/// An integer that is affine in each induction variable takes its extremes
/// where each of those is first or last: at a *corner*. So if no step of it
/// overflows at a corner none does anywhere, and a comparison that holds at all
/// corners holds everywhere. The variables are the loop's own, and those of the
/// loops within it whose bounds do not change.
class RangeTest {
public:
  explicit RangeTest(Operation *loop);

  /// Whether `op` is a loop that LLVM will unroll completely.
  static bool isShortLoop(Operation *op);

  /// Makes the test cover as much of `condition` as it can. Returns whether
  /// that is all of it.
  bool assume(Value condition, bool holds = true);

  /// The same for `0 <= index < size`, which it covers wholly or not at all.
  bool assumeBelow(Value index, Value size);
  bool assumePositive(Value size);
  bool canEvaluate(Value value) { return getVariables(value).has_value(); }

  /// Returns the test, or null if it covers nothing.
  Value getTest() const { return test; }

  /// The `i1` values of the loop that the test decides.
  const llvm::MapVector<Value, bool> &getDecided() const { return decided; }

private:
  /// A set of variables, or those of a corner that are at their last.
  using Mask = unsigned;

  std::optional<Mask> getVariables(Value value);
  std::optional<Mask> findVariables(Value value);
  /// For a sum, a difference or a product, or for whether that fits.
  std::optional<Mask> getOperandVariables(Operation *op);
  bool hasFixedRange(Operation *op);
  /// If it varies, the result may be sign-extended to 64 bits.
  Value evaluate(Value value, Mask corner);
  Value evaluateWide(Value value, Mask corner);
  Value createAt(Value value, Mask corner);
  Value createArithmetic(Operation *op, Arithmetic kind, Mask corner);
  bool assumeFits(FitsOp fits);
  Value compareAtCorners(arith::CmpIPredicate predicate, Value lhs, Value rhs);
  bool assumeComparison(arith::CmpIOp compare, bool holds);
  void require(Value condition);

  Operation *loop;
  ImplicitLocOpBuilder builder;
  Value test;
  SmallVector<Value> variables;
  DenseMap<Value, std::optional<Mask>> masks;
  DenseMap<std::pair<Value, Mask>, Value> evaluated;
  llvm::MapVector<Value, bool> decided;
};

} // namespace mlir::tpal

#endif // TPAL_TRANSFORMS_SAFETY_RANGETEST_H
