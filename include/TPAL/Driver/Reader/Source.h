//===- Source.h - Input that is not yet trusted -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_DRIVER_READER_SOURCE_H
#define TPAL_DRIVER_READER_SOURCE_H

#include "mlir/Support/LLVM.h"
#include "llvm/Support/MemoryBuffer.h"

#include <optional>
#include <string>

namespace mlir {
class MLIRContext;
} // namespace mlir

namespace mlir::tpal {

/// Why a source cannot be given to the parser. It is no diagnostic, since that
/// would quote a line of any length and any bytes.
struct Refusal {
  std::string message;
  /// From 1; 0 if the fault has no line.
  unsigned line = 0, column = 0;

  /// Returns "file:line:column", or only the file.
  std::string getPlace(StringRef file) const;
};

/// Checks that `text` is within the limits of the parser.
std::optional<Refusal> checkText(StringRef text);

/// Replaces text or bytecode with UTF-8 text of the same name, which is safe to
/// parse. Every tool, and Python, passes its input through here. `context` must
/// be single-threaded, and is not changed.
std::optional<Refusal> vetSource(std::unique_ptr<llvm::MemoryBuffer> &source,
                                 MLIRContext &context);

/// Returns `text` without byte-order marks, and with plain spaces for such
/// blanks as a web page has, outside strings and comments. Returns nothing for
/// ASCII.
std::optional<std::string> replaceOddBlanks(StringRef text);

} // namespace mlir::tpal

#endif // TPAL_DRIVER_READER_SOURCE_H
