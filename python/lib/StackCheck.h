//===- StackCheck.h - Recursion that raises instead of crashing -*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Before a recursive call, compiled code compares the stack pointer with a
// limit that is the thread's own. These are the symbols by which it does so.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_PYTHON_STACKCHECK_H
#define TPAL_PYTHON_STACKCHECK_H

namespace mlir::tpal::python {

/// Its "address" is the distance from the thread pointer to the limit.
inline constexpr const char *kStackLimitOffset = "tpal.stack_limit_offset";

/// A `void()` to call below the limit. It returns only at a thread's first
/// check, having set the limit, or on a stack that is not the thread's.
inline constexpr const char *kStackIsLow = "tpal.stack_is_low";

/// A `void()` that makes the whole check, on a virtual core's stack.
inline constexpr const char *kCheckSimulatedStack =
    "tpal.check_simulated_stack";

} // namespace mlir::tpal::python

#endif // TPAL_PYTHON_STACKCHECK_H
