//===- FloatSum.h - The sum of floats ---------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_BENCHMARKS_NATIVE_PROGRAMS_FLOATSUM_H
#define TPAL_BENCHMARKS_NATIVE_PROGRAMS_FLOATSUM_H

#include "Driver.h"

EXTERN_C_BEGIN

double kernel(const double *values, int64_t n);

EXTERN_C_END

#endif // TPAL_BENCHMARKS_NATIVE_PROGRAMS_FLOATSUM_H
