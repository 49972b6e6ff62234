//===- Stack.h - Each thread's limit for recursion --------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_PYTHON_CALL_STACK_H
#define TPAL_PYTHON_CALL_STACK_H

#include <string_view>

namespace mlir::tpal::python {

/// Returns the value of one of the symbols of StackCheck.h, or null.
void *lookupStackCheck(std::string_view symbol);

/// For the main thread, between calls. It makes a system call.
void followStackLimit();

} // namespace mlir::tpal::python

#endif // TPAL_PYTHON_CALL_STACK_H
