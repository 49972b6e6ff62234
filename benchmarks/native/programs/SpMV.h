//===- SpMV.h - Sparse matrix times vector ----------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_BENCHMARKS_NATIVE_PROGRAMS_SPMV_H
#define TPAL_BENCHMARKS_NATIVE_PROGRAMS_SPMV_H

#include "Driver.h"

EXTERN_C_BEGIN

typedef struct {
  int64_t rows;
  int64_t *rowStarts;
  int32_t *columns;
  double *values;
} Matrix;

/// The sum of the products of these entries, which are all in one row.
static inline double dot(const int32_t *columns, const double *values,
                         const double *x, int64_t begin, int64_t end) {
#pragma clang fp reassociate(on)
  double sum = 0;
  for (int64_t k = begin; k < end; ++k)
    sum += values[k] * x[columns[k]];
  return sum;
}

void kernel(Matrix matrix, const double *__restrict x, double *__restrict y);

EXTERN_C_END

#endif // TPAL_BENCHMARKS_NATIVE_PROGRAMS_SPMV_H
