//===- FloatSum.c - The sum of floats, in serial C ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "FloatSum.h"

#include <stdlib.h>

__attribute__((weak)) double kernel(const double *values, int64_t n) {
#pragma clang fp reassociate(on)
  double sum = 0;
  for (int64_t i = 0; i < n; ++i)
    sum += values[i];
  return sum;
}

int main(void) {
  int64_t n = readSize(), repeats = readSize();
  double *values = sawtooth(n), sum = 0;
  announceReady();
  while (awaitRun()) {
    int64_t start = nanoseconds();
    for (int64_t repeat = 0; repeat < repeats; ++repeat)
      sum = kernel(values, n);
    int64_t stop = nanoseconds();
    reportRun(start, stop, (uint64_t)sum);
  }
  free(values);
}
