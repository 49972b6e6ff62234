//===- Recursion.h - Checking the stack in a recursion ----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_PYTHON_COMPILE_RECURSION_H
#define TPAL_PYTHON_COMPILE_RECURSION_H

namespace llvm {
class Module;
} // namespace llvm

namespace mlir::tpal::python {

/// Adds the checks of StackCheck.h. This comes after optimisation, which it
/// would hinder, and which turns many recursive calls into none.
void checkStackInRecursions(llvm::Module &module, bool isMetered);

} // namespace mlir::tpal::python

#endif // TPAL_PYTHON_COMPILE_RECURSION_H
