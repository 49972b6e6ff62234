//===- ShortRegions.h - Short regions ---------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_BENCHMARKS_NATIVE_PROGRAMS_SHORTREGIONS_H
#define TPAL_BENCHMARKS_NATIVE_PROGRAMS_SHORTREGIONS_H

#include "Driver.h"

EXTERN_C_BEGIN

void kernel(int64_t regions, double a, const double *__restrict x,
            double *__restrict y, int64_t n);

EXTERN_C_END

#endif // TPAL_BENCHMARKS_NATIVE_PROGRAMS_SHORTREGIONS_H
