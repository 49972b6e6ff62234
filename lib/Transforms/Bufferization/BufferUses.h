//===- BufferUses.h - The uses of one temporary -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_LIB_TRANSFORMS_BUFFERIZATION_BUFFERUSES_H
#define TPAL_LIB_TRANSFORMS_BUFFERIZATION_BUFFERUSES_H

#include "TPAL/Analysis/BufferFlow.h"

namespace mlir::tpal {

/// Whether result `index` of `function` is a new buffer for the caller to free.
bool returnsTemporary(func::FuncOp function, unsigned index);

/// Returns the uses of `buffer`, and of whatever may alias it, in the call of
/// the function that defines it. Returns nothing if the buffer escapes: the
/// program frees it, or may reach it later in a way that cannot be followed.
std::optional<SmallVector<OpOperand *>> findUses(Value buffer,
                                                 const BufferFlow &flow);

} // namespace mlir::tpal

#endif // TPAL_LIB_TRANSFORMS_BUFFERIZATION_BUFFERUSES_H
