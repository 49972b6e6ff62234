//===- Context.h - The context of tpal.ir, and its errors -------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_PYTHON_IR_CONTEXT_H
#define TPAL_PYTHON_IR_CONTEXT_H

#include "mlir/IR/Diagnostics.h"

#include <optional>
#include <string>
#include <vector>

namespace mlir::tpal::python::ir {

/// Returns the one context of all modules, types and attributes, so that none
/// can be mixed up with another's. The GIL guards it.
MLIRContext *getContext();

/// A diagnostic that outlives its handler.
struct Message {
  std::string severity;
  std::string text;
  FileLineColRange position;
};

/// Becomes a tpal.ir.Error.
struct Failure {
  std::vector<Message> messages;
};

[[noreturn]] void fail(const Twine &text, LocationAttr location = {});

/// Calls `action`, in which MLIR may emit diagnostics or even crash, and
/// returns the diagnostics. Throws them instead if it does not succeed.
std::vector<Message> attempt(function_ref<LogicalResult()> action);

/// Throws if the parser would recurse too deeply on `text`.
void checkNesting(StringRef text);

/// Returns what `printer` prints.
std::string printToString(function_ref<void(raw_ostream &)> printer);

} // namespace mlir::tpal::python::ir

#endif // TPAL_PYTHON_IR_CONTEXT_H
