//===- Closure.h - Outlined functions ---------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An outlined function is built as if it could see the values around the op
// that it comes from, and is then closed over those that it does use.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_DIALECT_TRANSFORMS_CLOSURE_H
#define TPAL_DIALECT_TRANSFORMS_CLOSURE_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::tpal {

/// Whether running `op` again costs less than keeping its result in memory.
bool isCheapToRecompute(Operation *op);

/// A function, and the outer values that its trailing arguments take.
struct Closure {
  /// Makes `function` isolated from above. Constants, and values that follow
  /// cheaply from its captures, are computed in it. Every other value that it
  /// uses becomes an argument, which its calls of itself pass on.
  static Closure close(func::FuncOp function);

  ValueRange createCall(OpBuilder &builder, ValueRange operands = {});

  func::FuncOp function;
  SmallVector<Value> captures;
};

/// Adds the functions that one op is outlined into, ahead of its own.
class FunctionFactory {
public:
  FunctionFactory(Operation *outlined, const Twine &prefix,
                  SymbolTable &symbols);

  /// Adds the empty private function `prefix.role`, and moves `builder` into
  /// it.
  func::FuncOp create(OpBuilder &builder, StringRef role, TypeRange inputs,
                      TypeRange results);

private:
  Location loc;
  std::string prefix;
  SymbolTable &symbols;
  Operation *host;
};

inline SmallVector<Value> concat(ValueRange first, ValueRange second) {
  return llvm::to_vector(llvm::concat<Value>(first, second));
}

} // namespace mlir::tpal

#endif // TPAL_DIALECT_TRANSFORMS_CLOSURE_H
