//===- Scans.h - Scans with a first pass ------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_LIB_TRANSFORMS_SHARING_SCANS_H
#define TPAL_LIB_TRANSFORMS_SHARING_SCANS_H

#include "Plan.h"
#include "TPAL/Dialect/Analysis/Effort.h"

namespace mlir::tpal {

/// Replaces the loop of `plan`, which has a slice. Returns the ops that now
/// hold copies of its body. `maxStrip` limits a block, unless it is zero.
SmallVector<Operation *> expandScans(const Plan &plan, const Slice &slice,
                                     EffortAnalysis &efforts,
                                     SymbolTableCollection &symbols,
                                     uint64_t maxStrip);

} // namespace mlir::tpal

#endif // TPAL_LIB_TRANSFORMS_SHARING_SCANS_H
