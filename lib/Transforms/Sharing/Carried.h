//===- Carried.h - What a wanted loop carries -------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_LIB_TRANSFORMS_SHARING_CARRIED_H
#define TPAL_LIB_TRANSFORMS_SHARING_CARRIED_H

#include "TPAL/Dialect/Transforms/Reductions.h"

namespace mlir::tpal {

/// Frees the iterations of `loop` from the values that it carries. Each becomes
/// a closed form, one of `reductions`, or scans of a cell that is allocated
/// ahead of the loop. Returns one that is none of these, or null.
BlockArgument untieCarriedValues(scf::ForOp loop,
                                 SmallVectorImpl<CarriedReduction> &reductions);

} // namespace mlir::tpal

#endif // TPAL_LIB_TRANSFORMS_SHARING_CARRIED_H
