//===- TaskGraph.h - The call graph, with forks -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_DIALECT_ANALYSIS_TASKGRAPH_H
#define TPAL_DIALECT_ANALYSIS_TASKGRAPH_H

#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace mlir::tpal {

/// The call graph of a module. Unlike upstream's, it has an edge wherever an op
/// has a function run on its behalf: a fork's callee, a handler or a combiner.
class TaskGraph {
public:
  explicit TaskGraph(Operation *module);

  /// Whether `op` has a function run, known or not.
  static bool invokes(Operation *op);

  /// Returns the function that `op` has run; null unless its body is here.
  FunctionOpInterface getCallee(Operation *op) const {
    return callees.lookup(op);
  }

  /// Whether the callee of `op` can lead back to the function that holds `op`.
  bool isRecursive(Operation *op) const { return recursive.contains(op); }

  /// Returns the functions with bodies. Each comes after those that it invokes,
  /// recursion aside.
  ArrayRef<FunctionOpInterface> getBottomUpOrder() const { return order; }

private:
  DenseMap<Operation *, FunctionOpInterface> callees;
  DenseSet<Operation *> recursive;
  SmallVector<FunctionOpInterface> order;
};

} // namespace mlir::tpal

#endif // TPAL_DIALECT_ANALYSIS_TASKGRAPH_H
