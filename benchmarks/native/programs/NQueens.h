//===- NQueens.h - N queens -------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_BENCHMARKS_NATIVE_PROGRAMS_NQUEENS_H
#define TPAL_BENCHMARKS_NATIVE_PROGRAMS_NQUEENS_H

#include "Driver.h"

EXTERN_C_BEGIN

int64_t kernel(int64_t n);
int64_t serialQueens(int64_t n, int64_t row, uint32_t columns, uint32_t rising,
                     uint32_t falling);

EXTERN_C_END

#endif // TPAL_BENCHMARKS_NATIVE_PROGRAMS_NQUEENS_H
