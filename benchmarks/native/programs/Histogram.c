//===- Histogram.c - Count keys, in serial C ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Histogram.h"

#include <stdlib.h>
#include <string.h>

__attribute__((weak)) const int32_t *kernel(const int32_t *keys, int64_t n,
                                            int32_t *counts, int32_t bins) {
  memset(counts, 0, bins * sizeof(int32_t));
  for (int64_t i = 0; i < n; ++i)
    ++counts[keys[i]];
  return counts;
}

int main(void) {
  int64_t n = readSize(), repeats = readSize(), bins = readSize();
  int32_t *keys = randomIntegers(n, bins), *counts = randomIntegers(bins, bins);
  const int32_t *result = counts;
  announceReady();
  while (awaitRun()) {
    int64_t start = nanoseconds();
    for (int64_t repeat = 0; repeat < repeats; ++repeat)
      result = kernel(keys, n, counts, bins);
    int64_t stop = nanoseconds();
    reportRun(start, stop, checksumIntegers(result, bins));
  }
  free(keys);
  free(counts);
}
