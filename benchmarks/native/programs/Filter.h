//===- Filter.h - Keep the small numbers ------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_BENCHMARKS_NATIVE_PROGRAMS_FILTER_H
#define TPAL_BENCHMARKS_NATIVE_PROGRAMS_FILTER_H

#include "Driver.h"

EXTERN_C_BEGIN

enum { Bound = 1000, Limit = 500 };

/// Returns how many it has kept.
int64_t kernel(const int32_t *values, int64_t n, int32_t *kept);

EXTERN_C_END

#endif // TPAL_BENCHMARKS_NATIVE_PROGRAMS_FILTER_H
