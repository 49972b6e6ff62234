//===- NQueens.cpp - N queens, in parallel --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "NQueens.h"
#include "Peer.h"

#include <atomic>

static int64_t queens(int64_t levels, int64_t n, int64_t row, uint32_t columns,
                      uint32_t rising, uint32_t falling) {
  if (levels == 0 || row == n)
    return serialQueens(n, row, columns, rising, falling);
  uint32_t attacked = columns | rising | falling;
  std::atomic<int64_t> count = 0;
  peer::Group group;
  for (int64_t column = 0; column < n; ++column) {
    uint32_t queen = 1U << column;
    if (!(attacked & queen))
      group.run([&, queen] {
        count += queens(levels - 1, n, row + 1, columns | queen,
                        (rising | queen) << 1, (falling | queen) >> 1);
      });
  }
  group.wait();
  return count;
}

int64_t kernel(int64_t n) {
  return peer::enter([=] { return queens(peer::cutoff(), n, 0, 0, 0, 0); });
}
