//===- Context.cpp - The context of tpal.ir, and its errors ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Context.h"

#include "TPAL/Driver/Reader/Guard.h"
#include "TPAL/Driver/Reader/Source.h"
#include "TPAL/InitAll.h"
#include "mlir/IR/DialectRegistry.h"
#include "llvm/Support/raw_ostream.h"

using namespace mlir;
using namespace mlir::tpal::python;
using namespace mlir::tpal::python::ir;

MLIRContext *ir::getContext() {
  // Never freed, since Python may drop a module at any time.
  static MLIRContext *context = [] {
    DialectRegistry registry;
    tpal::registerAllDialects(registry);
    auto *context = new MLIRContext(registry, MLIRContext::Threading::DISABLED);
    context->printOpOnDiagnostic(false);
    return context;
  }();
  return context;
}

static Message makeMessage(DiagnosticSeverity severity, std::string text,
                           LocationAttr location) {
  static constexpr const char *kNames[] = {"note", "warning", "error",
                                           "remark"};
  return {kNames[static_cast<int>(severity)], std::move(text),
          location ? location.findInstanceOf<FileLineColRange>() : nullptr};
}

void ir::fail(const Twine &text, LocationAttr location) {
  throw Failure{{makeMessage(DiagnosticSeverity::Error, text.str(), location)}};
}

std::vector<Message> ir::attempt(function_ref<LogicalResult()> action) {
  std::vector<Message> messages;
  auto record = [&](const Diagnostic &diagnostic) {
    messages.push_back(makeMessage(diagnostic.getSeverity(), diagnostic.str(),
                                   diagnostic.getLocation()));
  };
  bool sawError = false;
  ScopedDiagnosticHandler handler(getContext(), [&](Diagnostic &diagnostic) {
    sawError |= diagnostic.getSeverity() == DiagnosticSeverity::Error;
    record(diagnostic);
    llvm::for_each(diagnostic.getNotes(), record);
  });

  LogicalResult result = failure();
  std::optional<std::string> crash = runGuarded([&] { result = action(); });
  if (succeeded(result) && !sawError)
    return messages;
  if (crash || !sawError)
    messages.push_back(makeMessage(DiagnosticSeverity::Error,
                                   "MLIR cannot handle this input" +
                                       (crash ? " (" + *crash + ")" : ""),
                                   {}));
  throw Failure{std::move(messages)};
}

void ir::checkNesting(StringRef text) {
  if (std::optional<Refusal> refusal = checkText(text))
    fail(refusal->message);
}

std::string ir::printToString(function_ref<void(raw_ostream &)> printer) {
  std::string text;
  attempt([&] {
    llvm::raw_string_ostream stream(text);
    printer(stream);
    return success();
  });
  return text;
}
