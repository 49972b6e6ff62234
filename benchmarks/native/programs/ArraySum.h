//===- ArraySum.h - The sum of an array -------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_BENCHMARKS_NATIVE_PROGRAMS_ARRAYSUM_H
#define TPAL_BENCHMARKS_NATIVE_PROGRAMS_ARRAYSUM_H

#include "Driver.h"

EXTERN_C_BEGIN

int64_t kernel(const int64_t *values, int64_t n);

EXTERN_C_END

#endif // TPAL_BENCHMARKS_NATIVE_PROGRAMS_ARRAYSUM_H
