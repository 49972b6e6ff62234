//===- fib.cpp - Fibonacci numbers ----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "support/Peer.h"

static int64_t fib(auto tasks, int64_t n) {
  if (n < 2)
    return n;
  auto [a, b] = tasks.invoke([=](auto tasks) { return fib(tasks, n - 1); },
                             [=](auto tasks) { return fib(tasks, n - 2); });
  return a + b;
}

int main() {
  int64_t n = readSize();
  serve([=] { return recurse([=](auto tasks) { return fib(tasks, n); }); });
}
