//===- nqueens.cpp - N queens ---------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "support/Peer.h"

static int64_t queens(auto tasks, int64_t n, int64_t row, uint32_t columns,
                      uint32_t rising, uint32_t falling) {
  if (row == n)
    return 1;
  auto place = [=](auto tasks, int64_t column) {
    uint32_t queen = 1U << column;
    return queens(tasks, n, row + 1, columns | queen, (rising | queen) << 1,
                  (falling | queen) >> 1);
  };
  uint32_t attacked = columns | rising | falling;
  return tasks.sum(n, place,
                   [=](int64_t column) { return !(attacked & 1U << column); });
}

int main() {
  int64_t n = readSize();
  auto kernel = [=](auto tasks) { return queens(tasks, n, 0, 0, 0, 0); };
  serve([=] { return recurse(kernel); });
}
