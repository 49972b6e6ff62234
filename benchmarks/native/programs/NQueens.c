//===- NQueens.c - N queens, in serial C ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "NQueens.h"

int64_t serialQueens(int64_t n, int64_t row, uint32_t columns, uint32_t rising,
                     uint32_t falling) {
  if (row == n)
    return 1;
  uint32_t attacked = columns | rising | falling;
  int64_t count = 0;
  for (int64_t column = 0; column < n; ++column) {
    uint32_t queen = 1U << column;
    if (!(attacked & queen))
      count += serialQueens(n, row + 1, columns | queen, (rising | queen) << 1,
                            (falling | queen) >> 1);
  }
  return count;
}

__attribute__((weak)) int64_t kernel(int64_t n) {
  return serialQueens(n, 0, 0, 0, 0);
}

int main(void) {
  int64_t n = readSize();
  announceReady();
  while (awaitRun()) {
    int64_t start = nanoseconds();
    stopAndReport(start, kernel(n));
  }
}
