//===- FFT.c - The fast Fourier transform, in serial C --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "FFT.h"

#include <math.h>
#include <stdlib.h>

void serialTransform(Complex *restrict from, Complex *restrict to, int64_t n,
                     const Complex *restrict twiddles) {
  if (n == 1) {
    *to = *from;
    return;
  }
  int64_t half = n >> 1;
  for (int64_t k = 0; k < half; ++k)
    deal(from, to, half, k);
  serialTransform(to, from, half, twiddles);
  serialTransform(to + half, from + half, half, twiddles);
  for (int64_t k = 0; k < half; ++k)
    butterfly(from, to, twiddles, half, k);
}

__attribute__((weak)) void kernel(Complex *points, Complex *spectrum, int64_t n,
                                  const Complex *twiddles) {
  serialTransform(points, spectrum, n, twiddles);
}

static Complex direction(int64_t k, int64_t n) {
  double angle = 3.141592653589793 * ((double)k / (double)n);
  return (Complex){cos(angle), sin(angle)};
}

static void plan(Complex *twiddles, int64_t n) {
  for (int64_t half = 1; half < n; half *= 2) {
    for (int64_t k = 0; k < half; ++k) {
      Complex turn = direction(k, half);
      twiddles[half + k] = (Complex){turn.re, -turn.im};
    }
  }
}

static void buildSignal(Complex *signal, int64_t n) {
  signal[0] = (Complex){(double)(512 * (n - 1)), 0};
  for (int64_t j = 1; j <= n / 2; ++j) {
    Complex turn = direction(j, n);
    double im = -512 * (turn.re / turn.im);
    signal[j] = (Complex){-512, im};
    signal[n - j] = (Complex){-512, -im};
  }
}

static uint64_t checksumPoints(const Complex *points, int64_t n) {
  uint64_t sum = 0;
  for (int64_t i = 0; i < n; ++i) {
    sum = addToChecksum(sum, 2 * i, (int64_t)rint(points[i].re));
    sum = addToChecksum(sum, 2 * i + 1, (int64_t)rint(points[i].im));
  }
  return sum;
}

int main(void) {
  int64_t n = INT64_C(1) << readSize();
  Complex *signal = allocate(n, sizeof(Complex));
  Complex *points = allocate(n, sizeof(Complex));
  Complex *spectrum = allocate(n, sizeof(Complex));
  Complex *twiddles = allocate(n, sizeof(Complex));
  buildSignal(signal, n);
  plan(twiddles, n);
  announceReady();
  while (awaitRun()) {
    for (int64_t i = 0; i < n; ++i) {
      points[i] = signal[i];
      spectrum[i] = (Complex){-1, -1};
    }
    int64_t start = nanoseconds();
    kernel(points, spectrum, n, twiddles);
    int64_t stop = nanoseconds();
    reportRun(start, stop, checksumPoints(spectrum, n));
  }
  free(signal);
  free(points);
  free(spectrum);
  free(twiddles);
}
