//===- Sorting.h - NumPy's sorts, for kernels -------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_PYTHON_LIB_CALL_SORTING_H
#define TPAL_PYTHON_LIB_CALL_SORTING_H

#include <cstdint>
#include <string>

namespace mlir::tpal::python {

/// Returns the address of a function that takes a memref of rank 1, as MLIR
/// passes it, and whether to be stable. It sorts elements of `dtype`, with the
/// vectors that NumPy has for this processor, and returns whether it could.
uintptr_t findSort(const std::string &dtype);

} // namespace mlir::tpal::python

#endif // TPAL_PYTHON_LIB_CALL_SORTING_H
