//===- FloydWarshall.cpp - Shortest paths, in parallel --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "FloydWarshall.h"
#include "Peer.h"

#include <utility>

int32_t *kernel(int32_t *edges, int32_t *scratch, int64_t n, int64_t steps) {
  int32_t *from = edges, *to = scratch;
  for (int64_t k = 0; k < steps; ++k) {
    peer::forEach(0, n, [=](int64_t i) { relaxRow(from, to, n, k, i); });
    std::swap(from, to);
  }
  return from;
}
