//===- Delannoy.c - Delannoy numbers, in serial C -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Delannoy.h"

int64_t serialDelannoy(int64_t m, int64_t n) {
  if (m == 0 || n == 0)
    return 1;
  return serialDelannoy(m - 1, n) + serialDelannoy(m - 1, n - 1) +
         serialDelannoy(m, n - 1);
}

__attribute__((weak)) int64_t kernel(int64_t m, int64_t n) {
  return serialDelannoy(m, n);
}

int main(void) {
  int64_t m = readSize(), n = readSize();
  announceReady();
  while (awaitRun()) {
    int64_t start = nanoseconds();
    stopAndReport(start, kernel(m, n));
  }
}
