//===- Names.h - Labels and registers ---------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The two look alike, and either may be used before it is defined. So one scan
// of the tokens finds them all before the program is parsed.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_LIB_CONVERSION_ASSEMBLY_NAMES_H
#define TPAL_LIB_CONVERSION_ASSEMBLY_NAMES_H

#include "Lexer.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"

namespace mlir::tpal::assembly {

class Names {
public:
  explicit Names(ArrayRef<Token> tokens);

  /// Returns the first definition of the label `name`, or null.
  const Token *findLabel(StringRef name) const { return labels.lookup(name); }

  /// Whether an instruction or a register map writes the register `name`.
  bool isWritten(StringRef name) const { return written.contains(name); }

  /// Returns the two sides of a name such as `a-1`, if it can only be meant as
  /// a subtraction.
  std::optional<std::pair<Token, Token>> splitDifference(StringRef name) const;

  /// Returns the label that `name` is probably a slip for, or an empty string.
  StringRef suggestLabel(StringRef name) const;

private:
  llvm::StringMap<const Token *> labels;
  llvm::StringSet<> written, mentioned;
};

} // namespace mlir::tpal::assembly

#endif // TPAL_LIB_CONVERSION_ASSEMBLY_NAMES_H
