//===- filter.cpp - Keep the small numbers --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "support/Peer.h"

/// Returns how many it has kept.
static int64_t keepSmall(std::span<int32_t> values, std::span<int32_t> kept) {
  auto isSmall = [](int32_t value) { return value < 500; };
#ifdef PEER_PARLAY
  auto slice = [](auto v) {
    return parlay::make_slice(v.data(), v.data() + v.size());
  };
  return parlay::filter_into_uninitialized(slice(values), slice(kept), isSmall);
#else
  return std::ranges::copy_if(values, kept.begin(), isSmall).out - kept.begin();
#endif
}

int main() {
  int64_t n = readSize(), repeats = readSize(), count = 0;
  auto values = randomIntegers(n, 1000), kept = allocate<int32_t>(n);
  serve([&] { std::ranges::fill(kept, 0); },
        [&] { count = keepSmall(values, kept); },
        [&] { return checksum(kept) + count; }, repeats);
}
