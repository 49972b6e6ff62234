//===- Reader.h - Reading the paper's assembly ------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_CONVERSION_ASSEMBLY_READER_H
#define TPAL_CONVERSION_ASSEMBLY_READER_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/Support/SourceMgr.h"

namespace mlir::tpal {

/// Whether `source` is in the paper's assembly language, to judge by its name
/// or by how it starts.
bool isAssembly(llvm::MemoryBufferRef source);

/// Reads `text`, which is all or part of the main buffer of `sources`. Returns
/// a verified module whose `main` runs it, or null after emitting an error.
OwningOpRef<ModuleOp> readAssembly(StringRef text,
                                   const llvm::SourceMgr &sources,
                                   MLIRContext *context);

} // namespace mlir::tpal

#endif // TPAL_CONVERSION_ASSEMBLY_READER_H
