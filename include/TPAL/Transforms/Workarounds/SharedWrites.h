//===- SharedWrites.h - Races that the analysis misses ----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_TRANSFORMS_WORKAROUNDS_SHAREDWRITES_H
#define TPAL_TRANSFORMS_WORKAROUNDS_SHAREDWRITES_H

#include "mlir/Dialect/Bufferization/Transforms/OneShotAnalysis.h"

namespace mlir::tpal {

struct SharedWrite {
  OpOperand *operand;
  /// Whether a buffer of its own must start as a copy.
  bool needsContents;
};

/// Returns the writes that `analysis` left in place, although another iteration
/// or branch may use their buffer at the same time.
SmallVector<SharedWrite>
findSharedWrites(Operation *root,
                 const bufferization::OneShotAnalysisState &analysis);

} // namespace mlir::tpal

#endif // TPAL_TRANSFORMS_WORKAROUNDS_SHAREDWRITES_H
