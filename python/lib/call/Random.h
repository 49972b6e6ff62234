//===- Random.h - The C functions behind random numbers ---------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_PYTHON_LIB_CALL_RANDOM_H
#define TPAL_PYTHON_LIB_CALL_RANDOM_H

#include <cstdint>
#include <string_view>

namespace mlir::tpal::python {

/// Returns the address of a function that kernels call, or 0 if there is none.
uintptr_t findRandomFunction(std::string_view name);

} // namespace mlir::tpal::python

#endif // TPAL_PYTHON_LIB_CALL_RANDOM_H
