//===- Effort.h - Estimating the work of code -------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_DIALECT_ANALYSIS_EFFORT_H
#define TPAL_DIALECT_ANALYSIS_EFFORT_H

#include "mlir/IR/SymbolTable.h"
#include "mlir/IR/Value.h"

#include <optional>
#include <vector>

namespace mlir::tpal {

/// One dimension of an `scf.for` or `scf.parallel`.
struct LoopRange {
  Value lower, upper, step;
  bool isUnsigned = false;

  /// Returns a constant that the trip count cannot exceed, if there is one.
  std::optional<uint64_t> getMaxTripCount() const;
};

/// Returns the dimensions of a counted loop, outermost first; none for any
/// other op.
SmallVector<LoopRange> getLoopRanges(Operation *op);

/// Returns the cost of an op, not counting its regions or its callee.
uint64_t getOwnCost(Operation *op);

/// Whether `op` is arithmetic that may become a call to libm.
bool isLibraryMath(Operation *op);

/// Whether `op`, which has no regions, is one instruction on a vector.
bool hasVectorForm(Operation *op);

/// Whether `loop` looks like one that LLVM vectorises: straight-line scalar
/// code without library calls, which walks its memrefs along their last
/// dimension.
bool looksVectorisable(Operation *loop);

/// An amount of work, in simple scalar operations: a constant, plus loops whose
/// trip counts are known only at run time.
struct Effort {
  struct Loop;

  uint64_t fixed = 0;
  std::vector<Loop> loops;

  bool isStatic() const { return loops.empty(); }
};

struct Effort::Loop {
  LoopRange range;
  Effort iteration;
};

/// Estimates how much work code does at most. An estimate only ever sets a
/// strip length, so a wrong one costs speed and nothing else.
class EffortAnalysis {
public:
  explicit EffortAnalysis(Operation *module);

  /// Returns the effort of one iteration of a counted loop, in terms of values
  /// that are available before the loop. There is none if that depends on the
  /// iteration's data, or on recursion, an `scf.while` or an external function.
  std::optional<Effort> estimateIteration(Operation *loop);

private:
  /// `outermost` is the op whose values the estimate may not mention.
  std::optional<Effort> estimate(Operation *op, Operation *outermost);
  std::optional<Effort> estimate(Region &region, Operation *outermost);
  std::optional<Effort> estimateBody(Operation *loop, Operation *outermost);
  std::optional<Effort> estimateLoop(Operation *loop, Operation *outermost);

  SymbolTableCollection symbols;
  /// The functions whose effort is a constant.
  DenseMap<Operation *, uint64_t> functionEfforts;
};

/// Returns the terminators that branch to a block no later than their own.
/// Every cycle of a region's blocks has one.
SmallVector<Operation *> findBackwardBranches(Region &region);

} // namespace mlir::tpal

#endif // TPAL_DIALECT_ANALYSIS_EFFORT_H
