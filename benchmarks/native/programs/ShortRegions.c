//===- ShortRegions.c - Short regions, in serial C ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ShortRegions.h"

#include <stdlib.h>

__attribute__((weak)) void kernel(int64_t regions, double a,
                                  const double *__restrict x,
                                  double *__restrict y, int64_t n) {
  for (int64_t region = 0; region < regions; ++region)
    for (int64_t i = 0; i < n; ++i)
      y[i] += a * x[i];
}

int main(void) {
  int64_t n = readSize(), regions = readSize();
  double *x = sawtooth(n), *y = allocate(n, sizeof(double));
  announceReady();
  while (awaitRun()) {
    fillVector(y, n, 0);
    int64_t start = nanoseconds();
    kernel(regions, 3, x, y, n);
    int64_t stop = nanoseconds();
    reportRun(start, stop, checksumVector(y, n));
  }
  free(x);
  free(y);
}
