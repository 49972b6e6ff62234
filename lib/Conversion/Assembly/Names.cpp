//===- Names.cpp - Labels and registers -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Names.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::tpal::assembly;

Names::Names(ArrayRef<Token> tokens) {
  for (auto [token, next] : llvm::zip(tokens, tokens.drop_front())) {
    if (token.is(Token::MapsTo) && next.is(Token::Name))
      written.insert(next.text);
    if (!token.is(Token::Name))
      continue;
    mentioned.insert(token.text);
    if (next.is(Token::Colon))
      labels.try_emplace(token.text, &token);
    else if (next.is(Token::Assign))
      written.insert(token.text);
  }
}

std::optional<std::pair<Token, Token>>
Names::splitDifference(StringRef name) const {
  if (!name.contains('-') || findLabel(name) || isWritten(name))
    return std::nullopt;
  auto [lhs, rhs] = name.rsplit('-');
  bool isNumber = llvm::isDigit(rhs.front());
  bool isKnown = mentioned.contains(lhs) || mentioned.contains(rhs);
  if (findLabel(lhs) || findLabel(rhs) || !(isNumber || isKnown))
    return std::nullopt;
  return {{{Token::Name, lhs}, {isNumber ? Token::Number : Token::Name, rhs}}};
}

StringRef Names::suggestLabel(StringRef name) const {
  constexpr unsigned kMaxSlips = 2;
  std::pair<unsigned, StringRef> best{kMaxSlips + 1, ""};
  for (StringRef label : labels.keys())
    best = std::min(
        best, {name.edit_distance(label, /*AllowReplacements=*/true, kMaxSlips),
               label});
  return best.first < name.size() ? best.second : "";
}
