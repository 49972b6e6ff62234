//===- ForwardArguments.h - Results that are arguments ----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_LIB_TRANSFORMS_BUFFERIZATION_FORWARDARGUMENTS_H
#define TPAL_LIB_TRANSFORMS_BUFFERIZATION_FORWARDARGUMENTS_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::tpal {

/// A kernel that works in place returns its argument. This has callers use
/// their own operand instead, so that the kernel need not return a copy.
void forwardArguments(ModuleOp module);

} // namespace mlir::tpal

#endif // TPAL_LIB_TRANSFORMS_BUFFERIZATION_FORWARDARGUMENTS_H
