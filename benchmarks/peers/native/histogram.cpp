//===- histogram.cpp - Count keys -----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "support/Peer.h"

/// Returns the counts, which it may put in `counts`.
static int32_t *count(std::span<int32_t> keys, int32_t *counts, int32_t bins) {
#ifdef PEER_PARLAY
  static parlay::sequence<int32_t> result;
  result = parlay::histogram_by_index(keys, bins);
  return result.data();
#else
#pragma omp parallel firstprivate(keys)
  {
#pragma omp for
    for (int32_t bin = 0; bin < bins; ++bin)
      counts[bin] = 0;
#pragma omp for reduction(+ : counts[ : bins]) nowait
    for (size_t i = 0; i < keys.size(); ++i)
      ++counts[keys[i]];
  }
  return counts;
#endif
}

int main() {
  int64_t n = readSize(), repeats = readSize(), bins = readSize();
  auto keys = randomIntegers(n, bins), counts = randomIntegers(bins, bins);
  int32_t *result = nullptr;
  serve([] {}, [&] { result = count(keys, counts.data(), bins); },
        [&] { return checksum(std::span(result, bins)); }, repeats);
}
