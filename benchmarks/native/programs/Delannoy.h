//===- Delannoy.h - Delannoy numbers ----------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_BENCHMARKS_NATIVE_PROGRAMS_DELANNOY_H
#define TPAL_BENCHMARKS_NATIVE_PROGRAMS_DELANNOY_H

#include "Driver.h"

EXTERN_C_BEGIN

int64_t kernel(int64_t m, int64_t n);
int64_t serialDelannoy(int64_t m, int64_t n);

EXTERN_C_END

#endif // TPAL_BENCHMARKS_NATIVE_PROGRAMS_DELANNOY_H
