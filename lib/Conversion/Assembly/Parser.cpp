//===- Parser.cpp - From tokens to ops ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The grammar is that of Figure 1 in the TPAL paper, with the forms that its
// Figure 2 adds. A newline or a semicolon ends an instruction.
//
//   program     ::= (block | definition)*
//   block       ::= name `:` (`[` (annotation | `★` name) `]`)? instruction*
//   definition  ::= (`★` name `=`)+ annotation
//   annotation  ::= `·`? | `prppt` name | `jtppt` policy `;` map `;` name
//   map         ::= `{` (name `↦` name (`,` name `↦` name)*)? `}`
//   instruction ::= name `:=` (v | v op v | op v `,` v | `jralloc` v)
//                 | (`if-jump` | `if-not-jump` | `fork`) v `,` v
//                 | (`jump` | `join`) v | `halt`
//
//===----------------------------------------------------------------------===//

#include "Parser.h"

#include "Names.h"
#include "assembly/Assignment.h"
#include "mlir/IR/Builders.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Unicode.h"

using namespace mlir;
using namespace mlir::tpal;
using namespace mlir::tpal::assembly;

namespace {
/// The attributes of a `tpal.asm.block`, other than its name.
struct Annotation {
  FlatSymbolRefAttr handler;
  JoinPolicyAttr policy;
  ArrayAttr sources, destinations;
  FlatSymbolRefAttr combiner;
};

class Parser {
public:
  Parser(ArrayRef<Token> tokens, const llvm::SourceMgr &sources,
         OpBuilder &builder)
      : tokens(tokens), names(tokens), sources(sources), builder(builder) {}

  ParseResult parseProgram();

private:
  const Token &peek(size_t ahead = 0) const {
    return tokens[std::min(position + ahead, tokens.size() - 1)];
  }
  const Token &take() {
    const Token &token = peek();
    ++position;
    return token;
  }
  template <typename Wanted>
  bool takeIf(Wanted wanted) {
    bool isThere = peek().is(wanted);
    position += isThere;
    return isThere;
  }
  void skipNewlines() {
    while (takeIf(Token::Newline))
      continue;
  }
  void skipSeparators() {
    while (takeIf(Token::Newline) || takeIf(Token::Semicolon))
      continue;
  }
  bool isAtSeparator(size_t ahead = 0) const {
    return llvm::is_contained({Token::Newline, Token::Semicolon, Token::End},
                              peek(ahead).kind);
  }
  bool isAtLabel() const {
    return peek().is(Token::Name) && peek(1).is(Token::Colon);
  }

  Location locate(const Token &token) const;
  InFlightDiagnostic emitError(const Token &token) const {
    return mlir::emitError(locate(token));
  }
  ParseResult emitExpected(StringRef what) const;
  ParseResult emitUnknownLabel(const Token &name) const;
  ParseResult expect(Token::Kind kind, StringRef what) {
    return takeIf(kind) ? ParseResult::success() : emitExpected(what);
  }

  ParseResult parseDefinition();
  ParseResult parseBlock();
  ParseResult parseAnnotation(Annotation &annotation);
  ParseResult parseJoinTarget(Annotation &annotation);
  ParseResult parseInstruction();
  ParseResult parseAssignment();
  std::optional<AsmOperator> takePrefixOperator();

  ParseResult parseLabel(FlatSymbolRefAttr &label);
  ParseResult parseRegister(StringAttr &name);
  ParseResult parseValue(Attribute &value);
  /// The same for a value that must be a label when the program runs.
  ParseResult parseTarget(Attribute &target);
  ParseResult convertValue(const Token &token, bool isNegative,
                           Attribute &value);

  ArrayRef<Token> tokens;
  size_t position = 0;
  Names names;
  const llvm::SourceMgr &sources;
  OpBuilder &builder;
  llvm::StringMap<Annotation> definitions;
  /// The blocks that name their annotation, which may be defined after them.
  SmallVector<std::pair<AsmBlockOp, const Token *>> namingBlocks;
};
} // namespace

bool assembly::isMnemonic(const Token &token) {
  return token.is(Token::Name) &&
         llvm::is_contained<StringRef>(
             {"jump", "if-jump", "if-not-jump", "fork", "join", "halt"},
             token.text);
}

//===----------------------------------------------------------------------===//
// Errors
//===----------------------------------------------------------------------===//

Location Parser::locate(const Token &token) const {
  unsigned file = sources.getMainFileID();
  auto [line, column] =
      sources.getLineAndColumn(SMLoc::getFromPointer(token.text.begin()), file);
  return FileLineColLoc::get(
      builder.getContext(),
      sources.getMemoryBuffer(file)->getBufferIdentifier(), line, column);
}

static std::string describe(const Token &token) {
  if (token.is(Token::End))
    return "the end of the file";
  if (token.is(Token::Newline))
    return "the end of the line";
  if (llvm::sys::unicode::columnWidthUTF8(token.text) <= 0)
    return "the byte 0x" + llvm::toHex(token.text.take_front());
  return ("'" + token.text + "'").str();
}

ParseResult Parser::emitExpected(StringRef what) const {
  return emitError(peek()) << "expected " << what << ", but found "
                           << describe(peek());
}

ParseResult Parser::emitUnknownLabel(const Token &name) const {
  InFlightDiagnostic error = emitError(name)
                             << "no block has the label " << describe(name);
  if (StringRef other = names.suggestLabel(name.text); !other.empty())
    error << "; did you mean '" << other << "'?";
  return error;
}

//===----------------------------------------------------------------------===//
// Operands
//===----------------------------------------------------------------------===//

ParseResult Parser::parseLabel(FlatSymbolRefAttr &label) {
  const Token &name = peek();
  if (expect(Token::Name, "a label"))
    return failure();
  if (!names.findLabel(name.text))
    return emitUnknownLabel(name);
  label = FlatSymbolRefAttr::get(builder.getContext(), name.text);
  return success();
}

ParseResult Parser::parseRegister(StringAttr &name) {
  const Token &token = peek();
  if (expect(Token::Name, "a register"))
    return failure();
  if (const Token *label = names.findLabel(token.text)) {
    InFlightDiagnostic error =
        emitError(token) << describe(token) << " is a label, not a register";
    error.attachNote(locate(*label)) << "the label is defined here";
    return error;
  }
  name = builder.getStringAttr(token.text);
  return success();
}

ParseResult Parser::convertValue(const Token &token, bool isNegative,
                                 Attribute &value) {
  if (token.is(Token::Name)) {
    StringAttr name = builder.getStringAttr(token.text);
    value = names.findLabel(token.text)
                ? Attribute(FlatSymbolRefAttr::get(name))
                : name;
    return success();
  }
  std::string text = ((isNegative ? "-" : "") + token.text).str();
  std::optional<int64_t> number = ::tpal::parseInteger(text);
  if (!number)
    return emitError(token)
           << "'" << text << "' is not a signed integer of 64 bits";
  value = builder.getI64IntegerAttr(*number);
  return success();
}

ParseResult Parser::parseValue(Attribute &value) {
  bool isNegative = peek(1).is(Token::Number) && takeIf(AsmOperator::Sub);
  if (!peek().is(Token::Name) && !peek().is(Token::Number))
    return emitExpected("a register, a label or an integer");
  return convertValue(take(), isNegative, value);
}

ParseResult Parser::parseTarget(Attribute &target) {
  // An input is an integer, so only a register that is written can be a label.
  const Token &name = peek();
  if (name.is(Token::Name) && !names.findLabel(name.text) &&
      !names.isWritten(name.text))
    return emitUnknownLabel(name);
  return parseValue(target);
}

//===----------------------------------------------------------------------===//
// Instructions
//===----------------------------------------------------------------------===//

/// Takes the operator of Figure 1's form, `op v, v`, if that is what follows.
std::optional<AsmOperator> Parser::takePrefixOperator() {
  if (peek().is(Token::Name)) {
    bool hasOperand = peek(1).is(Token::Name) || peek(1).is(Token::Number);
    std::optional<AsmOperator> named = symbolizeAsmOperator(peek().text);
    if (!hasOperand || !named)
      return std::nullopt;
    take();
    return named;
  }
  bool isSign = peek().is(AsmOperator::Sub) && peek(1).is(Token::Number) &&
                !peek(2).is(Token::Comma);
  if (!peek().is(Token::Operator) || isSign)
    return std::nullopt;
  return take().op;
}

ParseResult Parser::parseAssignment() {
  Location loc = locate(peek());
  StringAttr destination;
  Attribute lhs, rhs;
  if (parseRegister(destination) || expect(Token::Assign, "':='"))
    return failure();

  if (peek().isWord("jralloc")) {
    take();
    if (parseTarget(lhs))
      return failure();
    AsmJrallocOp::create(builder, loc, destination, lhs);
    return success();
  }

  std::optional<AsmOperator> op = takePrefixOperator();
  if (op) {
    if (parseValue(lhs) || expect(Token::Comma, "','") || parseValue(rhs))
      return failure();
  } else if (auto sides = names.splitDifference(peek().text);
             sides && peek().is(Token::Name) && isAtSeparator(1)) {
    take();
    op = AsmOperator::Sub;
    if (convertValue(sides->first, /*isNegative=*/false, lhs) ||
        convertValue(sides->second, /*isNegative=*/false, rhs))
      return failure();
  } else {
    if (parseValue(lhs))
      return failure();
    if (peek().is(Token::Operator))
      op = take().op;
    if (op && parseValue(rhs))
      return failure();
  }
  if (op)
    AsmComputeOp::create(builder, loc, destination, *op, lhs, rhs);
  else
    AsmMoveOp::create(builder, loc, destination, lhs);
  return success();
}

ParseResult Parser::parseInstruction() {
  if (peek().is(Token::Name) &&
      (peek(1).is(Token::Assign) || peek(1).is(AsmOperator::Eq)))
    return parseAssignment();
  if (!isMnemonic(peek()))
    return emitExpected("an instruction");

  const Token &word = take();
  Location loc = locate(word);
  Attribute value, target;
  if (word.isWord("halt")) {
    AsmHaltOp::create(builder, loc);
  } else if (word.isWord("join")) {
    if (parseValue(value))
      return failure();
    AsmJoinOp::create(builder, loc, value);
  } else if (word.isWord("jump")) {
    if (parseTarget(target))
      return failure();
    AsmJumpOp::create(builder, loc, target);
  } else if (parseValue(value) || expect(Token::Comma, "','") ||
             parseTarget(target)) {
    return failure();
  } else if (word.isWord("fork")) {
    AsmForkOp::create(builder, loc, value, target);
  } else {
    AsmIfJumpOp::create(builder, loc, word.isWord("if-not-jump"), value,
                        target);
  }
  return success();
}

//===----------------------------------------------------------------------===//
// Annotations
//===----------------------------------------------------------------------===//

ParseResult Parser::parseJoinTarget(Annotation &annotation) {
  bool commutes = peek().isWord("assoc-comm") || peek().isWord("assoc_comm");
  if (!commutes && !peek().isWord("assoc"))
    return emitExpected("'assoc' or 'assoc-comm'");
  take();
  annotation.policy =
      JoinPolicyAttr::get(builder.getContext(),
                          commutes ? JoinPolicy::AssocComm : JoinPolicy::Assoc);

  // The line may break after any of these.
  auto expectSign = [&](Token::Kind kind, StringRef what) {
    ParseResult result = expect(kind, what);
    skipNewlines();
    return result;
  };
  if (expectSign(Token::Semicolon, "';'") ||
      expectSign(Token::LeftBrace, "a register map, such as '{r -> r2}'"))
    return failure();
  SmallVector<Attribute> from, to;
  while (!takeIf(Token::RightBrace)) {
    StringAttr source, destination;
    if ((!from.empty() && expectSign(Token::Comma, "',' or '}'")) ||
        parseRegister(source) || expectSign(Token::MapsTo, "'->'") ||
        parseRegister(destination))
      return failure();
    from.push_back(source);
    to.push_back(destination);
    skipNewlines();
  }
  annotation.sources = builder.getArrayAttr(from);
  annotation.destinations = builder.getArrayAttr(to);
  return failure(expectSign(Token::Semicolon, "';'") ||
                 parseLabel(annotation.combiner));
}

ParseResult Parser::parseAnnotation(Annotation &annotation) {
  if (takeIf(Token::Dot) || peek().is(Token::RightBracket))
    return success();
  if (!peek().isWord("prppt") && !peek().isWord("jtppt"))
    return emitExpected("'prppt', 'jtppt' or '.'");
  return take().isWord("prppt") ? parseLabel(annotation.handler)
                                : parseJoinTarget(annotation);
}

ParseResult Parser::parseDefinition() {
  SmallVector<const Token *> defined;
  while (peek().isStar()) {
    take();
    defined.push_back(&peek());
    if (expect(Token::Name, "the name of an annotation"))
      return failure();
    if (!takeIf(AsmOperator::Eq))
      return emitExpected("'='");
  }
  Annotation annotation;
  if (parseAnnotation(annotation))
    return failure();
  for (const Token *name : defined)
    if (!definitions.try_emplace(name->text, annotation).second)
      return emitError(*name)
             << "the annotation " << describe(*name) << " is defined twice";
  return success();
}

static void annotate(AsmBlockOp block, const Annotation &annotation) {
  block.setHandlerAttr(annotation.handler);
  block.setPolicyAttr(annotation.policy);
  block.setSourcesAttr(annotation.sources);
  block.setDestinationsAttr(annotation.destinations);
  block.setCombinerAttr(annotation.combiner);
}

//===----------------------------------------------------------------------===//
// Blocks
//===----------------------------------------------------------------------===//

ParseResult Parser::parseBlock() {
  if (!isAtLabel())
    return emitExpected("a label and a colon, to start a block");
  const Token &label = take();
  take();
  if (const Token *first = names.findLabel(label.text); first != &label) {
    InFlightDiagnostic error = emitError(label)
                               << "the label " << describe(label)
                               << " is defined twice";
    error.attachNote(locate(*first)) << "it is first defined here";
    return error;
  }
  auto block = AsmBlockOp::create(builder, locate(label), label.text);
  OpBuilder::InsertionGuard guard(builder);
  Block *body = builder.createBlock(&block.getRegion());

  skipNewlines();
  if (takeIf(Token::LeftBracket)) {
    Annotation annotation;
    skipNewlines();
    if (peek().isStar() && peek(1).is(Token::Name)) {
      take();
      namingBlocks.emplace_back(block, &take());
    } else if (parseAnnotation(annotation)) {
      return failure();
    }
    skipNewlines();
    if (expect(Token::RightBracket, "']'"))
      return failure();
    annotate(block, annotation);
  }

  while (true) {
    skipSeparators();
    bool isOver = isAtLabel() || peek().isStar() || peek().is(Token::End);
    bool isEnded =
        !body->empty() && body->back().hasTrait<OpTrait::IsTerminator>();
    if (isOver && isEnded)
      return success();
    if (isOver)
      return emitError(label) << "the block " << describe(label)
                              << " must end with 'jump', 'join' or 'halt'";
    if (isEnded)
      return emitExpected("a new block after 'jump', 'join' or 'halt'");
    if (parseInstruction())
      return failure();
    // A program may be written on one line.
    if (!isAtSeparator() && !isAtLabel())
      return emitExpected("';' or a new line");
  }
}

ParseResult Parser::parseProgram() {
  skipSeparators();
  auto program = AsmProgramOp::create(builder, locate(peek()));
  OpBuilder::InsertionGuard guard(builder);
  builder.createBlock(&program.getRegion());
  for (; !peek().is(Token::End); skipSeparators())
    if (peek().isStar() ? parseDefinition() : parseBlock())
      return failure();

  for (auto [block, name] : namingBlocks) {
    auto definition = definitions.find(name->text);
    if (definition == definitions.end())
      return emitError(*name)
             << "the annotation " << describe(*name)
             << " is not defined; add a line such as '*" << name->text
             << " = .', or write the annotation here";
    annotate(block, definition->second);
  }
  return success();
}

LogicalResult assembly::parseProgram(StringRef text,
                                     const llvm::SourceMgr &sources,
                                     OpBuilder &builder) {
  Lexer lexer(text);
  std::vector<Token> tokens{lexer.next()};
  while (!tokens.back().is(Token::End))
    tokens.push_back(lexer.next());
  return Parser(tokens, sources, builder).parseProgram();
}
