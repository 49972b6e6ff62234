//===- BufferUses.h - Where a buffer may go ---------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_LIB_TRANSFORMS_BUFFERIZATION_BUFFERUSES_H
#define TPAL_LIB_TRANSFORMS_BUFFERIZATION_BUFFERUSES_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::tpal {

/// Marks an allocation, or a function result, that stands for a tensor.
constexpr StringLiteral kTemporaryAttrName = "tpal.temporary";

/// Whether result `index` of `function` is a new buffer for the caller to free.
bool returnsTemporary(func::FuncOp function, unsigned index);

/// Follows buffers through views, control flow and calls.
class BufferUses {
public:
  explicit BufferUses(ModuleOp module);

  /// Returns the uses of `buffer`, and of whatever may alias it, in the call of
  /// the function that defines it. Returns nothing if the buffer escapes: the
  /// program frees it, or may reach it later in a way that cannot be followed.
  std::optional<SmallVector<OpOperand *>> find(Value buffer) const;

  func::FuncOp getCallee(Operation *op) const;
  ArrayRef<func::CallOp> getCalls(func::FuncOp function) const;

private:
  struct Search;
  void addAliases(OpOperand &use, bool isNested, Search &search) const;

  SymbolTable symbols;
  DenseMap<Operation *, SmallVector<func::CallOp>> calls;
  RegionBranchSuccessorMapping regionFlow;
};

} // namespace mlir::tpal

#endif // TPAL_LIB_TRANSFORMS_BUFFERIZATION_BUFFERUSES_H
