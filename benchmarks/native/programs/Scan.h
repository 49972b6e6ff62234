//===- Scan.h - Running sums ------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_BENCHMARKS_NATIVE_PROGRAMS_SCAN_H
#define TPAL_BENCHMARKS_NATIVE_PROGRAMS_SCAN_H

#include "Driver.h"

EXTERN_C_BEGIN

void kernel(const int32_t *values, int64_t n, int32_t *sums);

EXTERN_C_END

#endif // TPAL_BENCHMARKS_NATIVE_PROGRAMS_SCAN_H
