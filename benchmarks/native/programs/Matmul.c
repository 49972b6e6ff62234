//===- Matmul.c - A matrix product, in serial C ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Matmul.h"

#include <stdlib.h>

__attribute__((weak)) void kernel(const float *a, const float *b, float *out,
                                  int64_t n) {
  for (int64_t i = 0; i < n; ++i)
    multiplyRow(a, b, out, n, i);
}

int main(void) {
  int64_t n = readSize();
  float *a = randomFloats(n * n, 0), *b = randomFloats(n * n, n * n);
  float *out = allocateFloats(n * n);
  announceReady();
  while (awaitRun()) {
    spoil(out, n * n);
    int64_t start = nanoseconds();
    kernel(a, b, out, n);
    int64_t stop = nanoseconds();
    reportRun(start, stop, checksumFloats(out, n * n));
  }
  free(a);
  free(b);
  free(out);
}
