//===- MemRefUses.h - What a function needs of a memref ---------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_LIB_CONVERSION_TPALTOLLVM_MEMREFUSES_H
#define TPAL_LIB_CONVERSION_TPALTOLLVM_MEMREFUSES_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::tpal {

/// How much of a memref's descriptor is used. Each includes those before it.
enum class MemRefUse {
  /// The data pointer, and the offset and strides where they are dynamic.
  Elements,
  Sizes,
  Everything,
};

/// Finds how each function uses its memref arguments, through the calls, forks
/// and handlers that it passes them to. A descriptor is at least five words,
/// and usually one of them is all that a mark or a closure has to hold.
class MemRefUses {
public:
  explicit MemRefUses(SymbolTable &symbols);

  MemRefUse get(func::FuncOp function, unsigned argument) const {
    return uses.lookup_or({function, argument}, MemRefUse::Everything);
  }

private:
  using Argument = std::pair<Operation *, unsigned>;
  DenseMap<Argument, MemRefUse> uses;
};

} // namespace mlir::tpal

#endif // TPAL_LIB_CONVERSION_TPALTOLLVM_MEMREFUSES_H
