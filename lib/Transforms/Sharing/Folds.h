//===- Folds.h - Reductions that have no identity ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_LIB_TRANSFORMS_SHARING_FOLDS_H
#define TPAL_LIB_TRANSFORMS_SHARING_FOLDS_H

#include "TPAL/Dialect/Transforms/Reductions.h"

namespace mlir::tpal {

/// Makes a reduction of `group`, some of the values that `loop` carries, if
/// each iteration does only these to them, under any conditions and in any
/// loops:
///
/// - overwrites them all,
/// - chooses between them and candidates, or
/// - combines them with other values, by a `tpal.fold` or by arithmetic.
///
/// The last two must be by one combiner. If this fails, `loop` is left in
/// pieces.
std::optional<CarriedReduction> reduceByFolding(scf::ForOp loop,
                                                ArrayRef<BlockArgument> group);

} // namespace mlir::tpal

#endif // TPAL_LIB_TRANSFORMS_SHARING_FOLDS_H
