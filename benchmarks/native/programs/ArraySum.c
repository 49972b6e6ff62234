//===- ArraySum.c - The sum of an array, in serial C ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ArraySum.h"

#include <stdlib.h>

__attribute__((weak)) int64_t kernel(const int64_t *values, int64_t n) {
  int64_t sum = 0;
  for (int64_t i = 0; i < n; ++i)
    sum += values[i];
  return sum;
}

int main(void) {
  int64_t n = readSize();
  int64_t *values = allocate(n, sizeof(int64_t));
  for (int64_t i = 0; i < n; ++i)
    values[i] = i + 1;
  announceReady();
  while (awaitRun()) {
    int64_t start = nanoseconds();
    stopAndReport(start, kernel(values, n));
  }
  free(values);
}
