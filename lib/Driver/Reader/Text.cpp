//===- Text.cpp - The limits of MLIR's parser -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The parser recurses for each bracket and each operator of an affine
// expression, and what walks an attribute or a type recurses into its aliases.
// This scan knows just enough of the syntax to measure those. It leaves every
// other fault to the parser.
//
//===----------------------------------------------------------------------===//

#include "TPAL/Driver/Reader/Source.h"
#include "TPAL/Transforms/Validation/Limits.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

using namespace mlir;
using namespace mlir::tpal;

static bool isInWord(char c) {
  return llvm::isAlnum(c) || c == '_' || c == '$' || c == '.';
}

static bool isLineBreak(char c) { return c == '\n' || c == '\r'; }

/// Returns the word, name, string, comment or sign at the front of `text`.
static StringRef peekToken(StringRef text) {
  if (text.starts_with("//"))
    return text.take_until(isLineBreak);
  if (text.starts_with("->") || text.starts_with("<="))
    return text.take_front(2);
  size_t end = 1;
  auto skipWhile = [&](auto isPart) {
    while (end < text.size() && isPart(text[end]))
      ++end;
  };
  if (text.front() == '"') {
    for (; end < text.size() && text[end] != '"' && text[end] != '\n'; ++end)
      end += text[end] == '\\';
    ++end;
  } else if (text.front() == '#' || text.front() == '!') {
    skipWhile([](char c) { return isInWord(c) || c == '-'; });
  } else if (isInWord(text.front())) {
    skipWhile(isInWord);
  }
  return text.take_front(end);
}

namespace {
/// An alias as if it were written out.
struct Expansion {
  unsigned depth = 0;
  unsigned aliases = 1;
};

class Scanner {
public:
  /// Takes the next token, which `rest` follows. Returns whether all is still
  /// within the limits.
  bool take(StringRef token, StringRef rest);

  std::string fault;

private:
  bool takeName(StringRef name, StringRef rest);
  bool reach(unsigned depth);
  bool check(unsigned count, unsigned limit, const char *before,
             const char *after);

  SmallVector<char> open;
  unsigned numOperators = 0;
  llvm::StringMap<Expansion> aliases;
  /// The alias whose definition this is, if any.
  Expansion *defining = nullptr;
  /// The definition may end with this line.
  bool hasValue = false;
};
} // namespace

bool Scanner::check(unsigned count, unsigned limit, const char *before,
                    const char *after) {
  if (count > limit)
    fault = (Twine(before) + " more than " + Twine(limit) + " " + after).str();
  return count <= limit;
}

bool Scanner::reach(unsigned depth) {
  if (defining)
    defining->depth = std::max(defining->depth, depth);
  return check(depth, kMaxBracketDepth, "brackets and aliases nest", "deep");
}

bool Scanner::takeName(StringRef name, StringRef rest) {
  if (open.empty() && rest.ltrim().starts_with("=")) {
    defining = &(aliases[name] = {});
    return true;
  }
  // Debug information is a large graph, but is never written out as a tree.
  if (open.empty() && name.starts_with("#llvm.di_"))
    defining = nullptr;
  auto alias = aliases.find(name);
  if (alias == aliases.end())
    return true;
  Expansion used = alias->second;
  return reach(open.size() + used.depth) &&
         (!defining ||
          check(defining->aliases += used.aliases, kMaxAliasExpansion,
                "this alias expands to", "others"));
}

bool Scanner::take(StringRef token, StringRef rest) {
  char first = token.front();
  if (isLineBreak(first) && open.empty() && hasValue)
    defining = nullptr;
  if (llvm::isSpace(first) || first == '/')
    return true;
  hasValue = first != '=';

  switch (first) {
  case '#':
  case '!':
    return takeName(token, rest);
  case '<':
    if (token == "<=")
      return true;
    [[fallthrough]];
  case '(':
  case '[':
  case '{':
    open.push_back(first);
    return reach(open.size());
  case '>':
    if (!open.empty() && open.back() == '<')
      open.pop_back();
    return true;
  case ')':
  case ']':
  case '}':
    // A '<' that is still open was a comparison.
    while (!open.empty() && open.pop_back_val() == '<')
      continue;
    return true;
  case ',':
  case ':':
  case '=':
    numOperators = 0;
    return true;
  default:
    numOperators += token == "+" || token == "-" || token == "*" ||
                    token == "mod" || token == "floordiv" || token == "ceildiv";
    return check(numOperators, kMaxAffineOperators, "this expression has",
                 "operators");
  }
}

/// Returns a refusal of whatever follows `before`.
static Refusal refuseAfter(StringRef before, std::string message) {
  size_t lineStart = before.rfind('\n') + 1;
  return {std::move(message), static_cast<unsigned>(before.count('\n') + 1),
          static_cast<unsigned>(before.size() - lineStart + 1)};
}

std::optional<Refusal> tpal::checkText(StringRef text) {
  // The parser takes it for a blank, and so a zeroed file for an empty module.
  if (size_t null = text.find('\0'); null != StringRef::npos)
    return refuseAfter(text.take_front(null),
                       "this is neither UTF-8 text nor MLIR bytecode: it has a "
                       "null byte");
  Scanner scanner;
  for (StringRef rest = text; !rest.empty();) {
    StringRef token = peekToken(rest);
    if (!scanner.take(token, rest.drop_front(token.size())))
      return refuseAfter(text.drop_back(rest.size()), scanner.fault);
    rest = rest.drop_front(token.size());
  }
  return std::nullopt;
}
