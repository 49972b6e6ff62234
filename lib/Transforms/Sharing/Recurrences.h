//===- Recurrences.h - Bring reductions into known forms --------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_LIB_TRANSFORMS_SHARING_RECURRENCES_H
#define TPAL_LIB_TRANSFORMS_SHARING_RECURRENCES_H

#include "TPAL/Transforms/Safety/RangeTest.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::tpal {

/// Turns the branches on what `loop` carries into selects, as far as their arms
/// can run in any iteration. Their loads and checks can if `test` holds, or if
/// there is none, since the loop is promised to be independent.
void speculateBranches(scf::ForOp loop, RangeTest *test);

/// Makes an `or` of what happens to a carried `i1` that stays true once it is,
/// and an `and` if it stays false. No other carried value may depend on it.
void normalizeFlag(scf::ForOp loop, BlockArgument flag);

/// Has a sum or a product that is checked for overflow use more bits instead,
/// and checks its result.
void widenCheckedArithmetic(scf::ForOp loop);

/// Spells what `store` does to its element with one operator, if that is an
/// extreme by comparison, or a sum in a wider float.
void normalizeUpdate(memref::StoreOp store);

} // namespace mlir::tpal

#endif // TPAL_LIB_TRANSFORMS_SHARING_RECURRENCES_H
