//===- Tensors.h - What the linalg programs share ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_BENCHMARKS_NATIVE_PROGRAMS_TENSORS_H
#define TPAL_BENCHMARKS_NATIVE_PROGRAMS_TENSORS_H

#include "Driver.h"

EXTERN_C_BEGIN

/// Adds `x` times `matrix` to `sums`. The inner loop runs along memory.
static inline void addProduct(float *__restrict sums, const float *__restrict x,
                              const float *__restrict matrix, int64_t rows,
                              int64_t columns) {
  for (int64_t k = 0; k < rows; ++k)
    for (int64_t j = 0; j < columns; ++j)
      sums[j] += x[k] * matrix[k * columns + j];
}

static inline void fillFloats(float *vector, int64_t n, float value) {
  for (int64_t i = 0; i < n; ++i)
    vector[i] = value;
}

static inline void spoil(float *vector, int64_t n) {
  fillFloats(vector, n, 1e6F);
}

static inline float *allocateFloats(int64_t n) {
  return (float *)allocate(n, sizeof(float));
}

static inline float *randomFloats(int64_t n, int64_t firstKey) {
  float *vector = allocateFloats(n);
  for (int64_t i = 0; i < n; ++i)
    vector[i] = (float)(randomBelow(firstKey + i, 5) - 2);
  return vector;
}

static inline uint64_t checksumFloats(const float *vector, int64_t n) {
  uint64_t sum = 0;
  for (int64_t i = 0; i < n; ++i)
    sum = addToChecksum(sum, i, (int64_t)vector[i]);
  return sum;
}

EXTERN_C_END

#endif // TPAL_BENCHMARKS_NATIVE_PROGRAMS_TENSORS_H
