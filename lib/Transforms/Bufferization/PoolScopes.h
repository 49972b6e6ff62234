//===- PoolScopes.h - Where the pool is cut back ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_LIB_TRANSFORMS_BUFFERIZATION_POOLSCOPES_H
#define TPAL_LIB_TRANSFORMS_BUFFERIZATION_POOLSCOPES_H

#include "TPAL/Analysis/BufferFlow.h"

namespace mlir::tpal {

/// Returns the height of the pool on entry to `block`, which starts with that.
Value getOrCreateMark(Block &block);

/// Releases the pool at the end of each function, iteration and branch that may
/// add to it, but for the buffers that it passes on.
void placePoolScopes(ModuleOp module, const BufferFlow &flow);

} // namespace mlir::tpal

#endif // TPAL_LIB_TRANSFORMS_BUFFERIZATION_POOLSCOPES_H
