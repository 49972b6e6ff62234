//===- TaskContext.h - Hidden arguments of tasks ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Code within a task needs its worker and its newest mark. Rather than thread-
// local state, which a loop would have to push and pop, they are the two
// leading arguments of a private copy of each function that needs them. The
// original keeps its signature for callers outside any task.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_LIB_CONVERSION_TPALTOLLVM_TASKCONTEXT_H
#define TPAL_LIB_CONVERSION_TPALTOLLVM_TASKCONTEXT_H

#include "RuntimeABI.h"

namespace mlir::tpal {

class TaskFunctions {
public:
  explicit TaskFunctions(RuntimeABI &runtime);

  /// Whether `function` can reach a tpal op through direct calls.
  bool needsContext(func::FuncOp function) const {
    return needing.contains(function);
  }

  func::FuncOp lookup(FlatSymbolRefAttr name) const {
    return runtime.getSymbols().lookup<func::FuncOp>(name.getAttr());
  }

  /// Calls `callee` from within a task.
  ValueRange createCall(OpBuilder &builder, Location loc, func::FuncOp callee,
                        Value worker, Value mark, ValueRange operands);

  /// Returns the `tpal_task_fn` that calls `callee`.
  func::FuncOp getTaskThunk(func::FuncOp callee);

  /// Returns the `tpal_mark::handler` for marks with this layout.
  func::FuncOp getHandlerThunk(const MarkLayout &layout);

  /// Returns a copy whose tpal ops are not lowered yet, or null.
  func::FuncOp takePendingCopy() {
    return pending.empty() ? nullptr : pending.pop_back_val();
  }

private:
  func::FuncOp getCopy(func::FuncOp function);

  RuntimeABI &runtime;
  DenseSet<Operation *> needing;
  DenseMap<Operation *, func::FuncOp> copies, taskThunks;
  /// By handler and own record.
  DenseMap<std::pair<Operation *, int64_t>, func::FuncOp> handlerThunks;
  SmallVector<func::FuncOp> pending;
};

/// Lowers the tpal ops of a copy that has the hidden arguments.
void lowerTaskFunction(func::FuncOp function, TaskFunctions &functions,
                       RuntimeABI &runtime);

} // namespace mlir::tpal

#endif // TPAL_LIB_CONVERSION_TPALTOLLVM_TASKCONTEXT_H
