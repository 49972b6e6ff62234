//===- Softmax.h - The softmax of each row ----------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_BENCHMARKS_NATIVE_PROGRAMS_SOFTMAX_H
#define TPAL_BENCHMARKS_NATIVE_PROGRAMS_SOFTMAX_H

#include "Tensors.h"

#include <math.h>

EXTERN_C_BEGIN

/// The calls have a loop to themselves, so that the others vectorise.
static inline void normaliseRow(const float *__restrict scores,
                                float *__restrict shares, int64_t n) {
  float greatest = -INFINITY;
  for (int64_t j = 0; j < n; ++j)
    greatest = fmaxf(greatest, scores[j]);
  for (int64_t j = 0; j < n; ++j)
    shares[j] = expf(scores[j] - greatest);
  float total = 0;
  for (int64_t j = 0; j < n; ++j) {
#pragma clang fp reassociate(on)
    total += shares[j];
  }
  for (int64_t j = 0; j < n; ++j)
    shares[j] /= total;
}

void kernel(const float *scores, float *out, int64_t rows, int64_t columns);

EXTERN_C_END

#endif // TPAL_BENCHMARKS_NATIVE_PROGRAMS_SOFTMAX_H
