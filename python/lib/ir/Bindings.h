//===- Bindings.h - The native half of tpal.ir ------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// python/tpal/ir/_native.pyi declares and documents what is bound here.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_PYTHON_IR_BINDINGS_H
#define TPAL_PYTHON_IR_BINDINGS_H

#include <pybind11/pybind11.h>

namespace mlir::tpal::python::ir {

/// Adds the submodule `ir` to `parent`.
void bindIR(pybind11::module_ &parent);

void bindTypesAndAttributes(pybind11::module_ &module);

} // namespace mlir::tpal::python::ir

#endif // TPAL_PYTHON_IR_BINDINGS_H
