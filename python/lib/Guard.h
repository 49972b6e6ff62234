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

} // namespace mlir::tpal::python

#endif // TPAL_PYTHON_GUARD_H
