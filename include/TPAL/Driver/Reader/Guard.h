//===- Guard.h - Survive a crash inside MLIR --------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_DRIVER_READER_GUARD_H
#define TPAL_DRIVER_READER_GUARD_H

#include "llvm/ADT/STLFunctionalExtras.h"

#include <optional>
#include <string>

namespace mlir::tpal {

/// Calls `action`, and returns why if it crashed, overflowed its stack or hit a
/// fatal error of LLVM's. Upstream's parsers, verifiers and passes do all three
/// on some bad inputs, which must not cost the user a message or an
/// interpreter.
///
/// No destructor runs in the frames that crashed. So `action` should take no
/// locks, and the caller should leak whatever it was changing. A crash that
/// leaves the heap unusable ends the process, with a message and status 1.
std::optional<std::string> runGuarded(llvm::function_ref<void()> action);

/// The same on a thread with a very large stack, for a whole compilation. Many
/// analyses recurse along chains of calls or of values, which have no limit.
std::optional<std::string> runCompilation(llvm::function_ref<void()> action);

} // namespace mlir::tpal

#endif // TPAL_DRIVER_READER_GUARD_H
