//===- Parse.h - Parsing and verifying what may be malformed ----*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_DRIVER_READER_PARSE_H
#define TPAL_DRIVER_READER_PARSE_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"

namespace llvm {
class SourceMgr;
} // namespace llvm

namespace mlir::tpal {

/// As `mlir::verify`, but an op on which upstream's verifier crashes gets an
/// error too. The context must be single-threaded.
LogicalResult verifyGuarded(Operation *root);

/// Parses text that has been vetted, and verifies it as above. Returns null
/// after emitting an error.
OwningOpRef<ModuleOp> parseModule(const llvm::SourceMgr &sources,
                                  MLIRContext *context);

} // namespace mlir::tpal

#endif // TPAL_DRIVER_READER_PARSE_H
