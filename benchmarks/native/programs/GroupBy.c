//===- GroupBy.c - Sum and count by key, in serial C ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "GroupBy.h"

#include <stdlib.h>
#include <string.h>

__attribute__((weak)) void kernel(const int32_t *keys, const double *values,
                                  int64_t n, double *sums, int32_t *counts,
                                  int32_t groups) {
  memset(sums, 0, groups * sizeof(double));
  memset(counts, 0, groups * sizeof(int32_t));
  for (int64_t i = 0; i < n; ++i) {
    int32_t key = keys[i];
    sums[key] += values[i];
    ++counts[key];
  }
}

int main(void) {
  int64_t n = readSize(), repeats = readSize(), groups = readSize();
  int32_t *keys = randomIntegers(n, groups),
          *counts = randomIntegers(groups, groups);
  double *values = sawtooth(n), *sums = sawtooth(groups);
  announceReady();
  while (awaitRun()) {
    int64_t start = nanoseconds();
    for (int64_t repeat = 0; repeat < repeats; ++repeat)
      kernel(keys, values, n, sums, counts, groups);
    int64_t stop = nanoseconds();
    reportRun(start, stop,
              checksumVector(sums, groups) + checksumIntegers(counts, groups));
  }
  free(keys);
  free(counts);
  free(values);
  free(sums);
}
