//===- Guard.h - Survive a crash inside MLIR --------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_PYTHON_GUARD_H
#define TPAL_PYTHON_GUARD_H

#include "llvm/ADT/STLFunctionalExtras.h"

#include <optional>
#include <string>

namespace mlir::tpal::python {

/// Calls `action`, and returns why if it crashed, overflowed its stack or hit a
/// fatal error of LLVM's. Upstream's parsers, verifiers and passes do all three
/// on some bad inputs, which must not cost the user their interpreter.
///
/// No destructor runs in the frames that crashed. So `action` should take no
/// locks, and the caller should leak whatever it was changing.
std::optional<std::string> runGuarded(llvm::function_ref<void()> action);

/// Calls `action` in a copy of this process, and returns its result unless it
/// crashed, or needed far more than an input of `inputBytes` can justify. This
/// is for code that may corrupt the heap, as upstream's bytecode reader does.
std::optional<std::string> runInChild(llvm::function_ref<std::string()> action,
                                      size_t inputBytes);

} // namespace mlir::tpal::python

#endif // TPAL_PYTHON_GUARD_H
