//===- LineTables.h - Source lines for debuggers ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_TARGET_CODEGEN_LINETABLES_H
#define TPAL_TARGET_CODEGEN_LINETABLES_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::tpal {

/// Gives the locations in a module of the LLVM dialect the scopes that make
/// them debug information. A function that has its own is left alone.
void addLineTables(ModuleOp module);

/// Removes any debug information that the functions came with.
void removeLineTables(ModuleOp module);

} // namespace mlir::tpal

#endif // TPAL_TARGET_CODEGEN_LINETABLES_H
