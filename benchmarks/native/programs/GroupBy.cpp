//===- GroupBy.cpp - Sum and count by key, in parallel --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "GroupBy.h"

#if __has_include(<parlay/primitives.h>)
#include <parlay/primitives.h>

void kernel(const int32_t *keys, const double *values, int64_t n, double *sums,
            int32_t *counts, int32_t groups) {
  using Total = std::pair<double, int32_t>;
  auto rows = parlay::delayed_tabulate(
      n, [=](size_t i) { return std::pair(keys[i], Total(values[i], 1)); });
  auto add = [](Total left, Total right) {
    return Total(left.first + right.first, left.second + right.second);
  };
  auto totals = parlay::reduce_by_index(rows, groups,
                                        parlay::binary_op(add, Total(0, 0)));
  for (int32_t group = 0; group < groups; ++group)
    std::tie(sums[group], counts[group]) = totals[group];
}
#else
void kernel(const int32_t *keys, const double *values, int64_t n, double *sums,
            int32_t *counts, int32_t groups) {
  for (int32_t group = 0; group < groups; ++group)
    sums[group] = counts[group] = 0;
#pragma omp parallel for reduction(+ : sums[ : groups], counts[ : groups])
  for (int64_t i = 0; i < n; ++i) {
    int32_t key = keys[i];
    sums[key] += values[i];
    ++counts[key];
  }
}
#endif
