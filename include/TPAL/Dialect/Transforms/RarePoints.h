//===- RarePoints.h - Points for loops that seldom recur --------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A search tries a few moves, and recurs for those that pass a test of a few
// instructions. A poll for each test would cost it a tenth of its time.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_DIALECT_TRANSFORMS_RAREPOINTS_H
#define TPAL_DIALECT_TRANSFORMS_RAREPOINTS_H

#include "TPAL/Dialect/IR/TPALOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::tpal {

/// If only one of its branches may take long, gives that a point, and leaves
/// the loop's own for long loops.
void movePointIntoBranch(scf::ParallelOp loop);

/// Has the points that are left for long loops test that. Returns the
/// condition, or null if `loop` has none.
Value guardPointsForLongLoops(LoopOp loop);

/// Makes two versions of `op`, in each of which `condition` is a constant. LLVM
/// would not spend so much code on it.
void unswitch(Operation *op, Value condition);

} // namespace mlir::tpal

#endif // TPAL_DIALECT_TRANSFORMS_RAREPOINTS_H
