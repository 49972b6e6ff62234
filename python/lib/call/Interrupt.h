//===- Interrupt.h - Signal handlers in a kernel ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_PYTHON_CALL_INTERRUPT_H
#define TPAL_PYTHON_CALL_INTERRUPT_H

#include "Runtime.h"

#include <cstdint>

namespace mlir::tpal::python {

/// While it lasts, Python's signal handlers run in the main thread's kernel. If
/// one raises, the call fails, and the exception is left set.
class InterruptScope {
public:
  /// Needs the GIL. `call` is a hash of the function and its arguments.
  InterruptScope(const Runtime &runtime, bool hasPoints, uint64_t call);
  ~InterruptScope();

  /// Must be called once, before any scope is made.
  static void initialize();

private:
  bool isOutermost = false;
};

} // namespace mlir::tpal::python

#endif // TPAL_PYTHON_CALL_INTERRUPT_H
