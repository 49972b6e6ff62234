//===- Reader.cpp - Reading the paper's assembly --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//                          func.func @main() {
//   start: [·]               tpal.asm.program {
//     c := a * 2     =>        tpal.asm.block @start {
//     halt                       tpal.asm.compute "c" = mul "a", 2
//                                tpal.asm.halt
//                          } } }
//
//===----------------------------------------------------------------------===//

#include "TPAL/Conversion/Assembly/Reader.h"

#include "Parser.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/Verifier.h"

using namespace mlir;
using namespace mlir::tpal;
using namespace mlir::tpal::assembly;

bool tpal::isAssembly(llvm::MemoryBufferRef source) {
  if (source.getBufferIdentifier().ends_with(".tpal"))
    return true;
  Lexer lexer(source.getBuffer());
  auto next = [&] {
    Token token = lexer.next();
    while (token.is(Token::Newline))
      token = lexer.next();
    return token;
  };
  Token first = next(), second = next(), third = next();
  if (first.isStar())
    return second.is(Token::Name) && third.is(AsmOperator::Eq);
  // A label alone could be the start of a message, or of much else.
  return first.is(Token::Name) && second.is(Token::Colon) &&
         (third.is(Token::LeftBracket) || isMnemonic(third) ||
          next().is(Token::Assign));
}

OwningOpRef<ModuleOp> tpal::readAssembly(StringRef text,
                                         const llvm::SourceMgr &sources,
                                         MLIRContext *context) {
  context->loadDialect<TPALDialect, func::FuncDialect>();
  StringRef file =
      sources.getMemoryBuffer(sources.getMainFileID())->getBufferIdentifier();
  Location loc = FileLineColLoc::get(context, file, 1, 1);
  OwningOpRef<ModuleOp> module = ModuleOp::create(loc);
  auto builder = OpBuilder::atBlockEnd(module->getBody());
  auto main = func::FuncOp::create(builder, loc, "main",
                                   builder.getFunctionType({}, {}));
  builder.setInsertionPointToEnd(main.addEntryBlock());
  if (failed(parseProgram(text, sources, builder)))
    return nullptr;
  func::ReturnOp::create(builder, loc);
  return succeeded(verify(*module)) ? std::move(module) : nullptr;
}
