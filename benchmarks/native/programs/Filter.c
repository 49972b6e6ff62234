//===- Filter.c - Keep the small numbers, in serial C ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Filter.h"

#include <stdlib.h>

__attribute__((weak)) int64_t kernel(const int32_t *values, int64_t n,
                                     int32_t *kept) {
  int64_t length = 0;
  for (int64_t i = 0; i < n; ++i) {
    int32_t value = values[i];
    if (value < Limit)
      kept[length++] = value;
  }
  return length;
}

int main(void) {
  int64_t n = readSize(), repeats = readSize(), length = 0;
  int32_t *values = randomIntegers(n, Bound),
          *kept = allocate(n, sizeof(int32_t));
  announceReady();
  while (awaitRun()) {
    fillIntegers(kept, n, 0);
    int64_t start = nanoseconds();
    for (int64_t repeat = 0; repeat < repeats; ++repeat)
      length = kernel(values, n, kept);
    int64_t stop = nanoseconds();
    reportRun(start, stop, checksumIntegers(kept, n) + length);
  }
  free(values);
  free(kept);
}
