//===- group_by.cpp - Sum and count by key --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "support/Peer.h"

static void group(std::span<int32_t> keys, std::span<double> values,
                  double *sums, int32_t *counts, int32_t groups) {
#ifdef PEER_PARLAY
  using Total = std::pair<double, int32_t>;
  auto rows = parlay::delayed_tabulate(keys.size(), [=](size_t i) {
    return std::pair(keys[i], Total(values[i], 1));
  });
  auto add = [](Total left, Total right) {
    return Total(left.first + right.first, left.second + right.second);
  };
  auto totals = parlay::reduce_by_index(rows, groups,
                                        parlay::binary_op(add, Total(0, 0)));
  for (int32_t key = 0; key < groups; ++key)
    std::tie(sums[key], counts[key]) = totals[key];
#else
  std::fill_n(sums, groups, 0);
  std::fill_n(counts, groups, 0);
#pragma omp parallel for reduction(+ : sums[ : groups], counts[ : groups])
  for (size_t i = 0; i < keys.size(); ++i) {
    int32_t key = keys[i];
    sums[key] += values[i];
    ++counts[key];
  }
#endif
}

int main() {
  int64_t n = readSize(), repeats = readSize(), groups = readSize();
  auto keys = randomIntegers(n, groups),
       counts = randomIntegers(groups, groups);
  auto values = sawtooth(n), sums = sawtooth(groups);
  serve([] {}, [&] { group(keys, values, sums.data(), counts.data(), groups); },
        [&] { return checksum(sums) + checksum(counts); }, repeats);
}
