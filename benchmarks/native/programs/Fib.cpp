//===- Fib.cpp - Fibonacci numbers, in parallel ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Fib.h"
#include "Peer.h"

static int64_t fib(int64_t levels, int64_t n) {
  if (levels == 0 || n < 2)
    return serialFib(n);
  int64_t a, b;
  peer::invoke([&] { a = fib(levels - 1, n - 1); },
               [&] { b = fib(levels - 1, n - 2); });
  return a + b;
}

int64_t kernel(int64_t n) {
  return peer::enter([=] { return fib(peer::cutoff(), n); });
}
