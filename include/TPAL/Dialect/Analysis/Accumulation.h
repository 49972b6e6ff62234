//===- Accumulation.h - Recognising reductions ------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_DIALECT_ANALYSIS_ACCUMULATION_H
#define TPAL_DIALECT_ANALYSIS_ACCUMULATION_H

#include "mlir/Dialect/Arith/IR/Arith.h"

#include <optional>

namespace mlir::tpal {

/// A proof that a block computes `accumulator (+) contribution`, where the
/// contribution does not depend on the accumulator, nothing else observes the
/// accumulator, and (+) is associative, commutes and has an identity.
///
/// The update may be spread over several ops, `arith.select`, branches and
/// loops; a subtraction counts as an addition, a division as a product, and an
/// integer compare and select as a minimum or maximum. In `acc + x * x` the
/// operator is the `+`.
class Accumulation {
public:
  /// Matches the flow from `accumulator` to `updated`, an operand of its
  /// block's terminator.
  static std::optional<Accumulation> match(BlockArgument accumulator,
                                           OpOperand &updated);

  /// Matches a block `(lhs, rhs)` that is nothing but `lhs (+) rhs`.
  static std::optional<Accumulation> matchCombiner(Block &combiner);

  /// Matches one op that applies (+) to `accumulator` and to its other operand,
  /// or subtracts that.
  static std::optional<Accumulation> matchStep(Operation *op,
                                               Value accumulator);

  OperationName getOperator() const { return combiner; }
  ArrayRef<Operation *> getSteps() const { return steps; }
  Value createIdentity(OpBuilder &builder, Location loc) const;
  Value createCombination(OpBuilder &builder, Location loc, Value lhs,
                          Value rhs) const;

  /// Makes the matched block compute the contribution alone, by starting from
  /// the identity. The accumulator is left without uses.
  void isolateContribution() const;

private:
  Accumulation(Value accumulator, OperationName combiner,
               arith::FastMathFlags fastMath, SmallVector<Operation *> steps)
      : accumulator(accumulator), type(accumulator.getType()),
        combiner(combiner), fastMath(fastMath), steps(std::move(steps)) {}

  Value accumulator;
  Type type;
  OperationName combiner;
  /// The flags that all steps share.
  arith::FastMathFlags fastMath;
  /// The ops that apply (+).
  SmallVector<Operation *> steps;
};

/// Whether `combiner`, or a function that it calls, may round a float. If so,
/// it is associative only but for the last bits.
bool mayRound(Region &combiner, SymbolTableCollection &symbols);

/// Removes `nsw` and `nuw` from `op`. Regrouping a sum creates partial sums
/// that the flags never spoke for, and their overflow would be poison.
void dropOverflowFlags(Operation *op);

} // namespace mlir::tpal

#endif // TPAL_DIALECT_ANALYSIS_ACCUMULATION_H
