//===- Lexer.cpp - The tokens of assembly ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Lexer.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"

using namespace mlir;
using namespace mlir::tpal;
using namespace mlir::tpal::assembly;

/// Returns the signs of the paper, and what a keyboard has for them. None comes
/// after one that it starts with.
static ArrayRef<Token> getSigns() {
  auto op = [](StringRef text, AsmOperator which) {
    return Token{Token::Operator, text, which};
  };
  using Op = AsmOperator;
  static const Token signs[] = {{Token::Assign, ":="},
                                {Token::Assign, "≔"},
                                {Token::MapsTo, "↦"},
                                {Token::MapsTo, "⟼"},
                                {Token::MapsTo, "→"},
                                {Token::MapsTo, "|->"},
                                {Token::MapsTo, "->"},
                                {Token::MapsTo, "=>"},
                                {Token::Colon, ":"},
                                {Token::Comma, ","},
                                {Token::Semicolon, ";"},
                                {Token::Dot, "·"},
                                {Token::Dot, "⋅"},
                                {Token::Dot, "∙"},
                                {Token::Dot, "•"},
                                {Token::Dot, "."},
                                {Token::Star, "★"},
                                {Token::Star, "⋆"},
                                {Token::LeftBracket, "["},
                                {Token::RightBracket, "]"},
                                {Token::LeftBrace, "{"},
                                {Token::RightBrace, "}"},
                                op("+", Op::Add),
                                op("-", Op::Sub),
                                op("−", Op::Sub),
                                op("–", Op::Sub),
                                op("*", Op::Mul),
                                op("∗", Op::Mul),
                                op("×", Op::Mul),
                                op("/", Op::Div),
                                op("÷", Op::Div),
                                op("%", Op::Rem),
                                op("&", Op::And),
                                op("|", Op::Or),
                                op("^", Op::Xor),
                                op("<<", Op::Shl),
                                op(">>", Op::Shr),
                                op("==", Op::Eq),
                                op("=", Op::Eq),
                                op("!=", Op::Ne),
                                op("≠", Op::Ne),
                                op("<=", Op::Le),
                                op("≤", Op::Le),
                                op("<", Op::Lt),
                                op(">=", Op::Ge),
                                op("≥", Op::Ge),
                                op(">", Op::Gt)};
  return signs;
}

static bool isLineBreak(char c) { return c == '\n' || c == '\r'; }
static bool isInWord(char c) { return llvm::isAlnum(c) || c == '_'; }

/// Returns the size of the name that `text` starts with. As in the paper, a
/// name may have hyphens and primes.
static size_t measureName(StringRef text) {
  StringRef rest = text;
  do {
    rest = rest.drop_while(isInWord);
  } while (rest.consume_front("'") || rest.consume_front("′") ||
           (rest.size() > 1 && isInWord(rest[1]) && rest.consume_front("-")));
  return text.size() - rest.size();
}

Token Lexer::take(Token::Kind kind, size_t size) {
  Token token{kind, rest.take_front(size)};
  rest = rest.drop_front(token.text.size());
  isAtLineStart = kind == Token::Newline;
  return token;
}

Token Lexer::next() {
  rest = rest.ltrim(" \t");
  if (isAtLineStart)
    rest = rest.drop_while(llvm::isDigit).ltrim(" \t");
  if (rest.starts_with("//") || rest.starts_with("#"))
    rest = rest.drop_until(isLineBreak);

  if (rest.empty())
    return take(Token::End, 0);
  if (isLineBreak(rest.front()))
    return take(Token::Newline, 1);
  if (llvm::isDigit(rest.front()))
    return take(Token::Number, rest.take_while(isInWord).size());
  if (isInWord(rest.front()))
    return take(Token::Name, measureName(rest));
  for (const Token &sign : getSigns())
    if (rest.starts_with(sign.text))
      return {sign.kind, take(sign.kind, sign.text.size()).text, sign.op};
  return take(Token::Unknown,
              llvm::isLegalUTF8Sequence(rest.bytes_begin(), rest.bytes_end())
                  ? llvm::getNumBytesForUTF8(rest.front())
                  : 1);
}
