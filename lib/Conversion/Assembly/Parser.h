//===- Parser.h - From tokens to ops ----------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_LIB_CONVERSION_ASSEMBLY_PARSER_H
#define TPAL_LIB_CONVERSION_ASSEMBLY_PARSER_H

#include "Lexer.h"
#include "llvm/Support/SourceMgr.h"

namespace mlir::tpal::assembly {

/// Builds the `tpal.asm.program` that `text` is, which must lie in the main
/// buffer of `sources`. The ops' verifiers check what is not a matter of syntax
/// or of names.
LogicalResult parseProgram(StringRef text, const llvm::SourceMgr &sources,
                           OpBuilder &builder);

/// Whether `token` is the first word of an instruction that writes no register.
bool isMnemonic(const Token &token);

} // namespace mlir::tpal::assembly

#endif // TPAL_LIB_CONVERSION_ASSEMBLY_PARSER_H
