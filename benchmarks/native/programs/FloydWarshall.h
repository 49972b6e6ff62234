//===- FloydWarshall.h - Shortest paths -------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_BENCHMARKS_NATIVE_PROGRAMS_FLOYDWARSHALL_H
#define TPAL_BENCHMARKS_NATIVE_PROGRAMS_FLOYDWARSHALL_H

#include "Driver.h"

EXTERN_C_BEGIN

/// Writes row `i` of step `k`.
static inline void relaxRow(const int32_t *__restrict from,
                            int32_t *__restrict to, int64_t n, int64_t k,
                            int64_t i) {
  int32_t toK = from[i * n + k];
  for (int64_t j = 0; j < n; ++j) {
    int32_t direct = from[i * n + j], throughK = toK + from[k * n + j];
    to[i * n + j] = throughK < direct ? throughK : direct;
  }
}

/// Returns the matrix that was written last.
int32_t *kernel(int32_t *edges, int32_t *scratch, int64_t n, int64_t steps);

EXTERN_C_END

#endif // TPAL_BENCHMARKS_NATIVE_PROGRAMS_FLOYDWARSHALL_H
