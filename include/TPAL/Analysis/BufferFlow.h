//===- BufferFlow.h - Where a buffer may go ---------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_ANALYSIS_BUFFERFLOW_H
#define TPAL_ANALYSIS_BUFFERFLOW_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::tpal {

/// Marks an allocation, or a function result, that the compiler is to free. It
/// stands for a tensor, or for an array of a front end.
constexpr StringLiteral kTemporaryAttrName = "tpal.temporary";

/// Returns the result of a tpal.par that `use` yields, or null.
OpResult getParResult(OpOperand &use);

/// Returns the operand that yields a result of a tpal.par.
OpOperand &getYieldOperand(OpResult result);

/// Returns what control flow may pass on as `value`, or nothing if unknown.
SmallVector<Value> getForwardedValues(Value value);

/// Whether `op` takes the address of a buffer, other than to compare it. Where
/// an address goes cannot be followed.
bool leaksAddress(Operation *op);

/// Whether an external function says that it only reads an argument. So do
/// those of MLIR's runner utilities that print.
bool onlyReads(func::FuncOp external, unsigned index);

/// Whether anything in `module` could keep a buffer beyond a call, other than
/// as its result: a global, an address, external code, or the caller's memory.
bool mayRetainBuffers(ModuleOp module);

/// The single steps that a buffer can take through a module.
class BufferFlow {
public:
  explicit BufferFlow(ModuleOp module);

  /// Returns the callee if `op` is a direct call, or null.
  func::FuncOp getCallee(Operation *op) const;
  ArrayRef<func::CallOp> getCalls(func::FuncOp function) const;

  /// Returns the values of the same function that `use` passes its buffer to,
  /// as a view or by control flow. Any result of an external call may be one.
  SmallVector<Value> getAliases(OpOperand &use) const;

  /// Whether `use` puts its buffer where it cannot be followed. Direct calls
  /// and returns do not.
  bool losesTrack(OpOperand &use) const;

  /// Returns the memrefs whose buffers may reach such a use, in any function.
  /// If `externalsRetain`, an external function that does not say how it
  /// accesses an argument is one too.
  DenseSet<Value> findRetained(bool externalsRetain) const;

  /// Returns the buffers that may reach a `tpal.hold`.
  DenseSet<Value> findHeld() const;

private:
  /// Returns the buffers that may reach a use that `isWanted`.
  DenseSet<Value> findSources(function_ref<bool(OpOperand &)> isWanted) const;

  ModuleOp module;
  SymbolTable symbols;
  DenseMap<Operation *, SmallVector<func::CallOp>> calls;
  RegionBranchSuccessorMapping regionFlow;
};

} // namespace mlir::tpal

#endif // TPAL_ANALYSIS_BUFFERFLOW_H
