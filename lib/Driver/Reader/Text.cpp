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
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Unicode.h"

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
  } else if (!llvm::isASCII(text.front())) {
    skipWhile([](char c) { return (c & 0xC0) == 0x80; });
  }
  return text.take_front(end);
}

/// Returns the character that `token` is. A byte that is not UTF-8 is Latin-1.
static llvm::UTF32 decode(StringRef token) {
  const llvm::UTF8 *next = token.bytes_begin();
  llvm::UTF32 character = 0;
  return llvm::convertUTF8Sequence(&next, token.bytes_end(), &character,
                                   llvm::strictConversion) == llvm::conversionOK
             ? character
             : *token.bytes_begin();
}

/// Whether no token of MLIR starts with `c`.
static bool isForeign(char c) {
  return !llvm::isPrint(c) && c != '\t' && !isLineBreak(c);
}

static bool isBlank(llvm::UTF32 c) {
  return llvm::is_contained(
             {0x0BU, 0x0CU, 0xA0U, 0x1680U, 0x202FU, 0x205FU, 0x3000U}, c) ||
         (c >= 0x2000 && c <= 0x200A);
}

static bool hasNoWidth(llvm::UTF32 c) {
  return c == 0xFEFF || c == 0x2060 || (c >= 0x200B && c <= 0x200F);
}

std::optional<std::string> tpal::replaceOddBlanks(StringRef text) {
  if (llvm::none_of(text, isForeign))
    return std::nullopt;
  std::string plain;
  while (!text.empty()) {
    StringRef token = peekToken(text);
    text = text.drop_front(token.size());
    llvm::UTF32 c = isForeign(token.front()) ? decode(token) : 0;
    // It could then be meant to part two words, or be a slip within one.
    bool isInsideWord = !plain.empty() && isInWord(plain.back()) &&
                        !text.empty() && isInWord(text.front());
    if (isBlank(c))
      plain += ' ';
    else if (!hasNoWidth(c) || isInsideWord)
      plain += token;
  }
  return plain;
}

static std::string describeForeign(StringRef token) {
  if (!llvm::isLegalUTF8Sequence(token.bytes_begin(), token.bytes_end()))
    return llvm::formatv(
        "this is neither UTF-8 text nor MLIR bytecode: it has the byte {0:X2}",
        *token.bytes_begin());
  llvm::UTF32 c = decode(token);
  bool shows = llvm::sys::unicode::columnWidthUTF8(token) > 0 && !hasNoWidth(c);
  return llvm::formatv(
      "the {0} (U+{1:X-4}) can stand only in a string or a comment",
      shows ? ("character '" + token + "'").str() : "invisible character", c);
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
  if (isForeign(first)) {
    fault = describeForeign(token);
    return false;
  }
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
