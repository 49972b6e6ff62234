//===- FloydWarshall.c - Shortest paths, in serial C ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "FloydWarshall.h"

#include <stdlib.h>

__attribute__((weak)) int32_t *kernel(int32_t *edges, int32_t *scratch,
                                      int64_t n, int64_t steps) {
  int32_t *from = edges, *to = scratch;
  for (int64_t k = 0; k < steps; ++k) {
    for (int64_t i = 0; i < n; ++i)
      relaxRow(from, to, n, k, i);
    int32_t *written = to;
    to = from;
    from = written;
  }
  return from;
}

static void buildGraph(int32_t *edges, int64_t n) {
  for (int64_t i = 0; i < n; ++i) {
    for (int64_t j = 0; j < n; ++j) {
      int32_t d = j < i ? j - i + n : j - i;
      edges[i * n + j] = d * d;
    }
  }
}

int main(void) {
  int64_t n = readSize(), steps = readSize();
  int32_t *edges = allocate(n * n, sizeof(int32_t));
  int32_t *scratch = allocate(n * n, sizeof(int32_t));
  announceReady();
  while (awaitRun()) {
    buildGraph(edges, n);
    fillIntegers(scratch, n * n, -1);
    int64_t start = nanoseconds();
    int32_t *paths = kernel(edges, scratch, n, steps < n ? steps : n);
    int64_t stop = nanoseconds();
    reportRun(start, stop, checksumIntegers(paths, n * n));
  }
  free(edges);
  free(scratch);
}
