//===- Softmax.c - The softmax of each row, in serial C -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Softmax.h"

#include <stdlib.h>

__attribute__((weak)) void kernel(const float *scores, float *out, int64_t rows,
                                  int64_t columns) {
  for (int64_t i = 0; i < rows; ++i)
    normaliseRow(scores + i * columns, out + i * columns, columns);
}

static double weight(int64_t position) {
  return (double)(1 + position * 1237 % 4093);
}

static uint64_t checksumWeights(const float *shares, int64_t n,
                                int64_t columns) {
  uint64_t sum = 0;
  for (int64_t row = 0; row < n; row += columns) {
    double total = 0;
    for (int64_t i = row; i < row + columns; ++i)
      total += weight(i);
    for (int64_t i = row; i < row + columns; ++i)
      sum = addToChecksum(sum, i, (int64_t)rint(shares[i] * total));
  }
  return sum;
}

int main(void) {
  int64_t rows = readSize(), columns = readSize(), n = rows * columns;
  float *scores = allocateFloats(n), *out = allocateFloats(n);
  for (int64_t i = 0; i < n; ++i)
    scores[i] = logf((float)weight(i));
  announceReady();
  while (awaitRun()) {
    spoil(out, n);
    int64_t start = nanoseconds();
    kernel(scores, out, rows, columns);
    int64_t stop = nanoseconds();
    reportRun(start, stop, checksumWeights(out, n, columns));
  }
  free(scores);
  free(out);
}
