//===- ShortRegions.cpp - Short regions, in parallel ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ShortRegions.h"
#include "Peer.h"

// The cutoff is the longest loop that stays serial, as with OpenMP's `if`.
void kernel(int64_t regions, double a, const double *__restrict x,
            double *__restrict y, int64_t n) {
  auto update = [=](int64_t i) { y[i] += a * x[i]; };
  bool isShort = peer::hasCutoff() && n <= peer::cutoff();
  for (int64_t region = 0; region < regions; ++region) {
    if (isShort)
      for (int64_t i = 0; i < n; ++i)
        update(i);
    else
      peer::forEach(0, n, update);
  }
}
