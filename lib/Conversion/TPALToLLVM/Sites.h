//===- Sites.h - Where each task came from ----------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_LIB_CONVERSION_TPALTOLLVM_SITES_H
#define TPAL_LIB_CONVERSION_TPALTOLLVM_SITES_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace mlir::tpal {

/// Makes the `tpal_site` constants. Code passes a site where it would pass the
/// function, so the source locations cost it no instruction.
class SiteLowering {
public:
  explicit SiteLowering(SymbolTable &symbols) : symbols(symbols) {}

  /// `thunk` calls `callee`, which has not been lowered.
  Value createAddress(OpBuilder &builder, Location loc, func::FuncOp thunk,
                      func::FuncOp callee);

private:
  LLVM::GlobalOp createSite(func::FuncOp thunk, bool isLoop);
  LLVM::GlobalOp getName(StringRef text, Location loc);

  SymbolTable &symbols;
  DenseMap<Operation *, LLVM::GlobalOp> sites;
  llvm::StringMap<LLVM::GlobalOp> names;
};

} // namespace mlir::tpal

#endif // TPAL_LIB_CONVERSION_TPALTOLLVM_SITES_H
