//===- Parse.cpp - Parsing and verifying what may be malformed ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Driver/Reader/Parse.h"

#include "TPAL/Conversion/Assembly/Reader.h"
#include "TPAL/Driver/Reader/Guard.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"

using namespace mlir;

/// Verifies `op`, but not the ops within it.
static LogicalResult verifyAlone(Operation *op) {
  OperationName name = op->getName();
  bool isValid = false;
  if (tpal::runGuarded([&] {
        isValid = succeeded(name.verifyInvariants(op)) &&
                  succeeded(name.verifyRegionInvariants(op));
      }))
    return op->emitOpError("is so malformed that its verifier crashes");
  return success(isValid);
}

LogicalResult tpal::verifyGuarded(Operation *root) {
  LogicalResult result = failure();
  std::optional<std::string> crash = runGuarded([&] { result = verify(root); });
  if (!crash)
    return result;
  // Parents first: what a child took for granted, they may be able to explain.
  WalkResult walk = root->walk<WalkOrder::PreOrder>(
      [](Operation *op) { return WalkResult(verifyAlone(op)); });
  if (!walk.wasInterrupted())
    root->emitError("MLIR's verifier crashed: " + *crash);
  return failure();
}

OwningOpRef<ModuleOp> tpal::parseModule(const llvm::SourceMgr &sources,
                                        MLIRContext *context) {
  if (const llvm::MemoryBuffer &source =
          *sources.getMemoryBuffer(sources.getMainFileID());
      isAssembly(source))
    return readAssembly(source.getBuffer(), sources, context);
  ScopedDiagnosticHandler advice(context, [](Diagnostic &diagnostic) {
    std::string text = diagnostic.str();
    if (StringRef(text).contains("unregistered dialect") ||
        StringRef(text).contains("not found for custom op"))
      diagnostic
          << "; TPAL has only upstream's dialects, so have the front end "
             "lower to linalg or TOSA";
    return failure();
  });
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(
      sources, ParserConfig(context, /*verifyAfterParse=*/false));
  if (!module || failed(verifyGuarded(*module)))
    return nullptr;
  // A module that the parser has added is at 0:0, which no editor can show.
  if (auto place = dyn_cast<FileLineColLoc>(module->getLoc());
      place && place.getLine() == 0)
    (*module)->setLoc(FileLineColLoc::get(place.getFilename(), 1, 1));
  return module;
}
