//===- Interrupt.h - Ctrl-C in a kernel -------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_PYTHON_CALL_INTERRUPT_H
#define TPAL_PYTHON_CALL_INTERRUPT_H

#include <cstdint>

namespace mlir::tpal::python {

/// The message with which Ctrl-C fails a call.
inline constexpr const char *kInterrupted = "tpal: interrupted";

/// Lets Ctrl-C stop a call, if it would raise KeyboardInterrupt in Python code
/// here: on the main thread, and with Python's default handler.
class InterruptScope {
public:
  /// Needs the GIL. `call` is a hash of the function and its arguments.
  explicit InterruptScope(uint64_t call);
  ~InterruptScope();

  /// Must be called once, before any scope is made.
  static void initialize();

private:
  bool isOutermost = false;
};

} // namespace mlir::tpal::python

#endif // TPAL_PYTHON_CALL_INTERRUPT_H
