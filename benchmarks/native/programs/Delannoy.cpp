//===- Delannoy.cpp - Delannoy numbers, in parallel -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Delannoy.h"
#include "Peer.h"

static int64_t delannoy(int64_t levels, int64_t m, int64_t n) {
  if (levels == 0 || m == 0 || n == 0)
    return serialDelannoy(m, n);
  int64_t a, b, c;
  peer::invoke([&] { a = delannoy(levels - 1, m - 1, n); },
               [&] { b = delannoy(levels - 1, m - 1, n - 1); },
               [&] { c = delannoy(levels - 1, m, n - 1); });
  return a + b + c;
}

int64_t kernel(int64_t m, int64_t n) {
  return peer::enter([=] { return delannoy(peer::cutoff(), m, n); });
}
