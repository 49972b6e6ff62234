//===- FFT.cpp - The fast Fourier transform, in parallel ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "FFT.h"
#include "Peer.h"

static void transform(int64_t levels, Complex *from, Complex *to, int64_t n,
                      const Complex *twiddles) {
  if (levels == 0 || n == 1)
    return serialTransform(from, to, n, twiddles);
  int64_t half = n >> 1;
  peer::forEachTask(0, half, [=](int64_t k) { deal(from, to, half, k); });
  peer::invoke(
      [&] { transform(levels - 1, to, from, half, twiddles); },
      [&] { transform(levels - 1, to + half, from + half, half, twiddles); });
  peer::forEachTask(0, half,
                    [=](int64_t k) { butterfly(from, to, twiddles, half, k); });
}

void kernel(Complex *points, Complex *spectrum, int64_t n,
            const Complex *twiddles) {
  peer::enter(
      [=] { transform(peer::cutoff(), points, spectrum, n, twiddles); });
}
