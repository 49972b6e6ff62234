//===- floyd_warshall.cpp - Shortest paths --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "support/Peer.h"

static void relaxRow(const int32_t *__restrict from, int32_t *__restrict to,
                     int64_t n, int64_t k, int64_t i) {
  int32_t toK = from[i * n + k];
  for (int64_t j = 0; j < n; ++j)
    to[i * n + j] = std::min(from[i * n + j], toK + from[k * n + j]);
}

int main() {
  int64_t n = readSize(), steps = std::min(n, readSize());
  auto paths = allocate<int32_t>(n * n), scratch = allocate<int32_t>(n * n);
  auto reset = [&] {
    for (int64_t i = 0; i < n; ++i)
      for (int64_t ahead = 0; ahead < n; ++ahead)
        paths[i * n + (i + ahead) % n] = ahead * ahead;
    std::ranges::fill(scratch, -1);
  };
  auto kernel = [&] {
    for (int64_t k = 0; k < steps; ++k) {
      int32_t *from = paths.data(), *to = scratch.data();
      forEach(0, n, [=](int64_t i) { relaxRow(from, to, n, k, i); });
      std::swap(paths, scratch);
    }
  };
  serve(reset, kernel, [&] { return checksum(paths); });
}
