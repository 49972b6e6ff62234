//===- Handover.h - Ops that pass values to a function ----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_LIB_CONVERSION_TPALTOLLVM_HANDOVER_H
#define TPAL_LIB_CONVERSION_TPALTOLLVM_HANDOVER_H

#include "TPAL/Dialect/IR/TPALOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::tpal {

/// A call, a fork, or a loop or a mark with its handler.
struct Handover {
  static std::optional<Handover> get(Operation *op) {
    return llvm::TypeSwitch<Operation *, std::optional<Handover>>(op)
        .Case([](func::CallOp op) {
          return Handover{op.getCalleeAttr(), op.getOperandsMutable(), 0};
        })
        .Case([](ForkOp op) {
          return Handover{op.getCalleeAttr(), op.getCalleeOperandsMutable(), 0};
        })
        .Case<LoopOp, MarkOp>([](auto op) {
          return Handover{op.getHandlerAttr(), op.getHandlerOperandsMutable(),
                          isa<LoopOp>(op) ? 2U : 0U};
        })
        .Default(std::nullopt);
  }

  FlatSymbolRefAttr callee;
  MutableOperandRange operands;
  /// The callee's argument that the first operand becomes.
  unsigned firstArgument;
};

using Functions = SetVector<func::FuncOp>;

inline func::FuncOp getFunction(Operation *op) {
  return op->getParentOfType<func::FuncOp>();
}

/// Which functions of a module pass values to which.
class HandoverGraph {
public:
  explicit HandoverGraph(SymbolTable &symbols);

  /// Returns the functions on a cycle through `function`, in the order in which
  /// it reaches them.
  Functions findCycle(func::FuncOp function) const;
  /// Returns those of `cycle` that cannot be reached but through `root`.
  Functions findDominated(func::FuncOp root, const Functions &cycle) const;
  /// Whether `function` may be started from outside `cycle`.
  bool isEntry(func::FuncOp function, const Functions &cycle) const;

  /// The ops that pass values to each function.
  DenseMap<func::FuncOp, SmallVector<Operation *>> senders;
  /// The functions that have other uses too, or may have.
  DenseSet<func::FuncOp> escaping;

private:
  Functions findReached(Functions found,
                        function_ref<bool(func::FuncOp)> mayEnter) const;

  DenseMap<func::FuncOp, Functions> receivers;
};

} // namespace mlir::tpal

#endif // TPAL_LIB_CONVERSION_TPALTOLLVM_HANDOVER_H
