//===- Histogram.h - Count keys ---------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_BENCHMARKS_NATIVE_PROGRAMS_HISTOGRAM_H
#define TPAL_BENCHMARKS_NATIVE_PROGRAMS_HISTOGRAM_H

#include "Driver.h"

EXTERN_C_BEGIN

/// Returns the counts, which it may put in `counts`.
const int32_t *kernel(const int32_t *keys, int64_t n, int32_t *counts,
                      int32_t bins);

EXTERN_C_END

#endif // TPAL_BENCHMARKS_NATIVE_PROGRAMS_HISTOGRAM_H
