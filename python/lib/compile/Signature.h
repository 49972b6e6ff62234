//===- Signature.h - How Python calls a function ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_PYTHON_COMPILE_SIGNATURE_H
#define TPAL_PYTHON_COMPILE_SIGNATURE_H

#include "mlir/IR/BuiltinOps.h"

#include <optional>
#include <string>
#include <vector>

namespace mlir::tpal::python {

/// A parameter or a result. `tpal._program.Slot` describes the fields.
struct Slot {
  std::string type;
  std::string dtype;
  bool isSignless = false;
  bool isArray = false;
  bool isTensor = false;
  std::optional<std::vector<std::optional<int64_t>>> shape;
  std::optional<std::vector<std::optional<int64_t>>> strides;
  int64_t offset = 0;
  bool isWritten = false;
};

struct Signature {
  std::string name;
  std::string type;
  /// Why the function cannot be called, if it cannot.
  std::string obstacle;
  /// The symbol that `addTrampoline` defined.
  std::string trampoline;
  std::vector<Slot> parameters;
  std::vector<Slot> results;
};

/// Describes the public functions of a module that is not yet lowered.
std::vector<Signature> describePublicFunctions(ModuleOp module);

/// Adds a C function `void(int64_t *frame)` to a module in the LLVM dialect.
/// It calls the function `signature` with the arguments
/// in the frame, and stores the results after them. Each starts at a word.
void addTrampoline(ModuleOp module, Signature &signature);

} // namespace mlir::tpal::python

#endif // TPAL_PYTHON_COMPILE_SIGNATURE_H
