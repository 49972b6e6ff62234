//===- Reductions.h - Splitting an scf.reduce -------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_DIALECT_TRANSFORMS_REDUCTIONS_H
#define TPAL_DIALECT_TRANSFORMS_REDUCTIONS_H

#include "TPAL/Dialect/Analysis/Accumulation.h"
#include "TPAL/Dialect/IR/TPALOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::tpal {

inline scf::ReduceOp getReduceOp(scf::ParallelOp loop) {
  return cast<scf::ReduceOp>(loop.getBody()->getTerminator());
}

/// Whether a point stands directly in the body of `loop`.
inline bool hasOwnPoint(Operation *loop) {
  return llvm::any_of(loop->getRegions(), [](Region &region) {
    return !region.getOps<PrpptOp>().empty();
  });
}

/// Returns the `tpal.jtppt` that is the whole of a reduction region, or null.
JtpptOp getJoinTarget(Region &reduction);

/// Returns a value of the iteration that `reduction` uses, or null.
Value findCapturedBodyValue(Region &reduction);

/// Whether all of the loop's reductions can merge the results of two tasks.
bool canSplitReductions(scf::ParallelOp loop);

/// Builds `lhs (+) rhs` for each of the reductions.
SmallVector<Value> createCombinations(OpBuilder &builder, scf::ReduceOp reduce,
                                      ValueRange lhs, ValueRange rhs);

/// The operands of an scf.reduce combine one by one, so values that combine
/// jointly travel in a struct.
Value packTuple(ImplicitLocOpBuilder &builder, ValueRange values);
SmallVector<Value> unpackTuple(ImplicitLocOpBuilder &builder, Value tuple,
                               TypeRange types);

/// Some of the values that an `scf.for` carries, as one reduction.
struct CarriedReduction {
  /// Leaves the accumulator of `accumulation` without uses.
  static CarriedReduction of(scf::ForOp loop, BlockArgument carried,
                             const Accumulation &accumulation);

  SmallVector<BlockArgument> carried;
  /// What an iteration contributes to each.
  SmallVector<Value> values;
  std::function<SmallVector<Value>(OpBuilder &, ValueRange, ValueRange)>
      combine;
};

/// Replaces `loop` with an `scf.parallel`. What it carries must have no use but
/// to compute what it yields, and only the results of `reductions` any at all.
scf::ParallelOp convertToParallel(scf::ForOp loop,
                                  ArrayRef<CarriedReduction> reductions);

/// Splits off the outermost dimension of `loop`, whose reductions have these
/// `identities`. Returns the outer loop and the inner.
std::pair<scf::ParallelOp, scf::ParallelOp>
splitOutermost(scf::ParallelOp loop, ValueRange identities);

/// Folds the values of a non-empty run of iterations into a partial result,
/// without the loop's `init`. A reduction starts from its identity if it has a
/// known one, which lets it vectorise, and otherwise from its first value.
class PartialFold {
public:
  explicit PartialFold(scf::ReduceOp reduce);

  /// Builds the state to carry into the first iteration.
  SmallVector<Value> createStart(OpBuilder &builder) const;

  /// Builds the state that follows `state`, given an iteration's `values`.
  SmallVector<Value> createStep(OpBuilder &builder, ValueRange state,
                                ValueRange values) const;

  ValueRange getResults(ValueRange state) const {
    return state.take_front(accumulations.size());
  }

private:
  /// If so, the state ends with a flag that is true in the first iteration.
  bool needsFirstValue() const {
    return !llvm::all_of(accumulations,
                         [](const auto &known) { return known.has_value(); });
  }

  mutable scf::ReduceOp reduce;
  SmallVector<std::optional<Accumulation>> accumulations;
};

} // namespace mlir::tpal

#endif // TPAL_DIALECT_TRANSFORMS_REDUCTIONS_H
