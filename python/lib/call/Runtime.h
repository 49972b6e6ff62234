//===- Runtime.h - The runtime, or the simulator ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_PYTHON_LIB_CALL_RUNTIME_H
#define TPAL_PYTHON_LIB_CALL_RUNTIME_H

#include "tpal/abi.h"
#include "tpal/simulator.h"
#include "tpal/tpal.h"

#include <string>

namespace mlir::tpal::python {

/// The functions that a call needs, from the library that its code is linked
/// with.
struct Runtime {
  static const Runtime &getReal();
  /// Loads it. Raises OSError if that fails.
  static const Runtime &getSimulator();

  /// Returns where the runtime is, and in a wheel the other libraries too.
  static std::string getDirectory();

  decltype(&tpal_try) tryCall;
  decltype(&tpal_take_error) takeError;
  decltype(&tpal_heap_configure) configureHeap;
  decltype(&tpal_heap_take) takeFromHeap;
  decltype(&tpal_heap_free_all) freeHeap;
  decltype(&tpal_heap_take_all) takeHeap;
  decltype(&tpal_stack_room) measureStackRoom;
  decltype(&tpal_fail) fail;
  decltype(&tpal_notify) notify;
  decltype(&tpal_interrupt) interrupt;
  /// The simulator's handle; null for the runtime.
  void *library = nullptr;
};

/// Returns the path of the library that defines `function`.
std::string getFileOf(void *function);

} // namespace mlir::tpal::python

#endif // TPAL_PYTHON_LIB_CALL_RUNTIME_H
