//===- short_regions.cpp - Short regions ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "support/Peer.h"

/// The cutoff is the longest loop that stays serial, as with OpenMP's `if`.
[[gnu::noinline]] static void addMultiples(int64_t regions, double a,
                                           const double *__restrict x,
                                           double *__restrict y, int64_t n) {
  auto update = [=](int64_t i) { y[i] += a * x[i]; };
  bool isShort = isSerial<> || (tuning.hasCutoff() && n <= tuning.cutoff);
  for (int64_t region = 0; region < regions; ++region)
    isShort ? Serial().loop(0, n, update) : forEach(0, n, update);
}

int main() {
  int64_t n = readSize(), regions = readSize();
  auto x = sawtooth(n), y = allocate<double>(n);
  serve([&] { std::ranges::fill(y, 0); },
        [&] { addMultiples(regions, 3, x.data(), y.data(), n); },
        [&] { return checksum(y); });
}
