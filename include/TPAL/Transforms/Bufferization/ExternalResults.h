//===- ExternalResults.h - Tensors from outside -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_TRANSFORMS_BUFFERIZATION_EXTERNALRESULTS_H
#define TPAL_TRANSFORMS_BUFFERIZATION_EXTERNALRESULTS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::tpal {

/// The tensors that external functions return. As for our own functions, the
/// buffer of each is an argument's, or else the caller's to free.
class ExternalResults {
public:
  /// Notes them, before a pass that replaces tensors with their buffers.
  explicit ExternalResults(ModuleOp module);

  /// After it, pools the buffers at each call.
  void addToPool();

private:
  ModuleOp module;
  /// The result types that each of those functions had.
  DenseMap<StringAttr, SmallVector<Type>> written;
};

} // namespace mlir::tpal

#endif // TPAL_TRANSFORMS_BUFFERIZATION_EXTERNALRESULTS_H
