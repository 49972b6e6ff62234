//===- GroupBy.h - Sum and count by key -------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_BENCHMARKS_NATIVE_PROGRAMS_GROUPBY_H
#define TPAL_BENCHMARKS_NATIVE_PROGRAMS_GROUPBY_H

#include "Driver.h"

EXTERN_C_BEGIN

void kernel(const int32_t *keys, const double *values, int64_t n, double *sums,
            int32_t *counts, int32_t groups);

EXTERN_C_END

#endif // TPAL_BENCHMARKS_NATIVE_PROGRAMS_GROUPBY_H
