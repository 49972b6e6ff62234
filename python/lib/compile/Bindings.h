//===- Bindings.h - The compiler's Python interface -------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_PYTHON_COMPILE_BINDINGS_H
#define TPAL_PYTHON_COMPILE_BINDINGS_H

#include <pybind11/pybind11.h>

namespace mlir::tpal::python {

void bindCompile(pybind11::module_ &module);

} // namespace mlir::tpal::python

#endif // TPAL_PYTHON_COMPILE_BINDINGS_H
