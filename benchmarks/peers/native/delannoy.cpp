//===- delannoy.cpp - Delannoy numbers ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "support/Peer.h"

static int64_t paths(auto tasks, int64_t m, int64_t n) {
  if (m == 0 || n == 0)
    return 1;
  auto [a, b, c] =
      tasks.invoke([=](auto tasks) { return paths(tasks, m - 1, n); },
                   [=](auto tasks) { return paths(tasks, m - 1, n - 1); },
                   [=](auto tasks) { return paths(tasks, m, n - 1); });
  return a + b + c;
}

int main() {
  int64_t m = readSize(), n = readSize();
  serve(
      [=] { return recurse([=](auto tasks) { return paths(tasks, m, n); }); });
}
