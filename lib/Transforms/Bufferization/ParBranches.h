//===- ParBranches.h - Buffers that branches yield --------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_LIB_TRANSFORMS_BUFFERIZATION_PARBRANCHES_H
#define TPAL_LIB_TRANSFORMS_BUFFERIZATION_PARBRANCHES_H

#include "TPAL/Dialect/IR/TPALOps.h"

namespace mlir::tpal {

/// Returns the result of a tpal.par that `use` yields, or null.
OpResult getParResult(OpOperand &use);

/// Returns the operand that yields a result of a tpal.par.
OpOperand &getYieldOperand(OpResult result);

/// A pattern that drops the memref results that are unused, come from above the
/// op, or repeat another.
LogicalResult dropRedundantBuffers(ParOp par, PatternRewriter &rewriter);

/// For as long as it lives, each tpal.par under `root` is a run of
/// scf.execute_region ops, one for each branch. These may be replaced and gain
/// results meanwhile, but must keep their attributes and their order, and no op
/// between them may use their results.
class SerialBranches {
public:
  explicit SerialBranches(Operation *root);
  SerialBranches(const SerialBranches &) = delete;
  ~SerialBranches();

private:
  Operation *root;
};

} // namespace mlir::tpal

#endif // TPAL_LIB_TRANSFORMS_BUFFERIZATION_PARBRANCHES_H
