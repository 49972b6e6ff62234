//===- Scan.c - Running sums, in serial C ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Scan.h"

#include <stdlib.h>

__attribute__((weak)) void kernel(const int32_t *values, int64_t n,
                                  int32_t *sums) {
  int32_t total = 0;
  for (int64_t i = 0; i < n; ++i)
    sums[i] = total += values[i];
}

int main(void) {
  int64_t n = readSize(), repeats = readSize();
  int32_t *values = randomIntegers(n, 16), *sums = allocate(n, sizeof(int32_t));
  announceReady();
  while (awaitRun()) {
    fillIntegers(sums, n, 0);
    int64_t start = nanoseconds();
    for (int64_t repeat = 0; repeat < repeats; ++repeat)
      kernel(values, n, sums);
    int64_t stop = nanoseconds();
    reportRun(start, stop, checksumIntegers(sums, n));
  }
  free(values);
  free(sums);
}
