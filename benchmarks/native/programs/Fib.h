//===- Fib.h - Fibonacci numbers --------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_BENCHMARKS_NATIVE_PROGRAMS_FIB_H
#define TPAL_BENCHMARKS_NATIVE_PROGRAMS_FIB_H

#include "Driver.h"

EXTERN_C_BEGIN

int64_t kernel(int64_t n);
int64_t serialFib(int64_t n);

EXTERN_C_END

#endif // TPAL_BENCHMARKS_NATIVE_PROGRAMS_FIB_H
