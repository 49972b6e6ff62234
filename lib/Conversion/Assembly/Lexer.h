//===- Lexer.h - The tokens of assembly -------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_LIB_CONVERSION_ASSEMBLY_LEXER_H
#define TPAL_LIB_CONVERSION_ASSEMBLY_LEXER_H

#include "TPAL/Dialect/IR/TPALAssemblyOps.h"

namespace mlir::tpal::assembly {

struct Token {
  enum Kind : uint8_t {
    End,
    Newline,
    Name,
    /// Letters and digits that start with a digit.
    Number,
    Operator,
    Assign,
    MapsTo,
    Colon,
    Comma,
    Semicolon,
    /// The empty annotation.
    Dot,
    /// Starts the name of an annotation.
    Star,
    LeftBracket,
    RightBracket,
    LeftBrace,
    RightBrace,
    /// A character that starts no token.
    Unknown
  };

  bool is(Kind other) const { return kind == other; }
  bool is(AsmOperator other) const { return kind == Operator && op == other; }
  bool isWord(StringRef word) const { return kind == Name && text == word; }
  bool isStar() const { return is(Star) || is(AsmOperator::Mul); }

  Kind kind;
  /// Points into the source.
  StringRef text;
  AsmOperator op = AsmOperator::Add;
};

/// Skips comments, and the line numbers of a listing.
class Lexer {
public:
  explicit Lexer(StringRef text) : rest(text) {}

  /// Returns `End` for ever, once the text is used up.
  Token next();

private:
  Token take(Token::Kind kind, size_t size);

  StringRef rest;
  bool isAtLineStart = true;
};

} // namespace mlir::tpal::assembly

#endif // TPAL_LIB_CONVERSION_ASSEMBLY_LEXER_H
