//===- Matmul.h - A matrix product ------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_BENCHMARKS_NATIVE_PROGRAMS_MATMUL_H
#define TPAL_BENCHMARKS_NATIVE_PROGRAMS_MATMUL_H

#include "Tensors.h"

EXTERN_C_BEGIN

static inline void multiplyRow(const float *a, const float *b, float *out,
                               int64_t n, int64_t i) {
  fillFloats(out + i * n, n, 0);
  addProduct(out + i * n, a + i * n, b, n, n);
}

void kernel(const float *a, const float *b, float *out, int64_t n);

EXTERN_C_END

#endif // TPAL_BENCHMARKS_NATIVE_PROGRAMS_MATMUL_H
