//===- Recurrences.h - Bring reductions into known forms --------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_LIB_TRANSFORMS_SHARING_RECURRENCES_H
#define TPAL_LIB_TRANSFORMS_SHARING_RECURRENCES_H

#include "TPAL/Transforms/Safety/RangeTest.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::tpal {

/// Turns the branches on what `loop` carries into selects, as far as their arms
/// can run in any iteration. Their loads and checks can if `test` holds, or if
/// there is none, since the loop is promised to be independent.
void speculateBranches(scf::ForOp loop, RangeTest *test);

/// Spells what happens to a carried `i1` with `and` and `or`, not with choices.
void normalizeFlags(scf::ForOp loop);

/// Has a sum or a product that is checked for overflow use more bits instead,
/// and checks its result.
void widenCheckedArithmetic(scf::ForOp loop);

} // namespace mlir::tpal

#endif // TPAL_LIB_TRANSFORMS_SHARING_RECURRENCES_H
