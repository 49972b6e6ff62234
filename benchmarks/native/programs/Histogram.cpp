//===- Histogram.cpp - Count keys, in parallel ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Histogram.h"

#if __has_include(<parlay/primitives.h>)
#include <parlay/primitives.h>

const int32_t *kernel(const int32_t *keys, int64_t n, int32_t *counts,
                      int32_t bins) {
  static parlay::sequence<int32_t> result;
  result = parlay::histogram_by_index(parlay::make_slice(keys, keys + n), bins);
  return result.data();
}
#else
const int32_t *kernel(const int32_t *keys, int64_t n, int32_t *counts,
                      int32_t bins) {
#pragma omp parallel
  {
#pragma omp for
    for (int32_t bin = 0; bin < bins; ++bin)
      counts[bin] = 0;
#pragma omp for reduction(+ : counts[ : bins]) nowait
    for (int64_t i = 0; i < n; ++i)
      ++counts[keys[i]];
  }
  return counts;
}
#endif
