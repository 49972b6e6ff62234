//===- scan.cpp - Running sums --------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "support/Peer.h"

static void scan(std::span<int32_t> values, std::span<int32_t> sums) {
#ifdef PEER_PARLAY
  // The public functions would allocate the output.
  parlay::internal::scan_(parlay::make_slice(values), parlay::make_slice(sums),
                          parlay::plus<int32_t>(),
                          parlay::internal::fl_scan_inclusive);
#else
  int32_t total = 0;
  generate(sums, [&](int64_t i) { return total += values[i]; });
#endif
}

int main() {
  int64_t n = readSize(), repeats = readSize();
  auto values = randomIntegers(n, 16), sums = allocate<int32_t>(n);
  serve([&] { std::ranges::fill(sums, 0); }, [&] { scan(values, sums); },
        [&] { return checksum(sums); }, repeats);
}
