//===- fft.cpp - The fast Fourier transform -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "support/Peer.h"

#include <numbers>

struct Complex {
  double re, im;
};

static void deal(const Complex *__restrict from, Complex *__restrict to,
                 int64_t half, int64_t k) {
  to[k] = from[2 * k];
  to[half + k] = from[2 * k + 1];
}

static void butterfly(const Complex *__restrict from, Complex *__restrict to,
                      const Complex *__restrict twiddles, int64_t half,
                      int64_t k) {
  Complex even = from[k], odd = from[half + k], twiddle = twiddles[half + k];
  Complex turned = {odd.re * twiddle.re - odd.im * twiddle.im,
                    odd.im * twiddle.re + odd.re * twiddle.im};
  to[k] = {even.re + turned.re, even.im + turned.im};
  to[half + k] = {even.re - turned.re, even.im - turned.im};
}

static void transform(auto tasks, Complex *__restrict from,
                      Complex *__restrict to, int64_t n,
                      const Complex *__restrict twiddles) {
  if (n == 1) {
    *to = *from;
    return;
  }
  int64_t half = n >> 1;
  tasks.loop(0, half, [=](int64_t k) { deal(from, to, half, k); });
  tasks.invoke([=](auto tasks) { transform(tasks, to, from, half, twiddles); },
               [=](auto tasks) {
                 transform(tasks, to + half, from + half, half, twiddles);
               });
  tasks.loop(0, half,
             [=](int64_t k) { butterfly(from, to, twiddles, half, k); });
}

static Complex direction(int64_t k, int64_t n) {
  double angle = std::numbers::pi * (double(k) / double(n));
  return {cos(angle), sin(angle)};
}

int main() {
  int64_t n = int64_t{1} << readSize();
  auto signal = allocate<Complex>(n), points = allocate<Complex>(n);
  auto spectrum = allocate<Complex>(n), twiddles = allocate<Complex>(n);
  signal[0] = {512.0 * (n - 1), 0};
  for (int64_t j = 1; j <= n / 2; ++j) {
    Complex turn = direction(j, n);
    signal[j] = {-512, -512 * (turn.re / turn.im)};
    signal[n - j] = {-512, -signal[j].im};
  }
  for (int64_t half = 1; half < n; half *= 2)
    for (int64_t k = 0; k < half; ++k)
      twiddles[half + k] = direction(-k, half);
  auto kernel = [&](auto tasks) {
    transform(tasks, points.data(), spectrum.data(), n, twiddles.data());
  };
  auto reset = [&] {
    std::ranges::copy(signal, points.begin());
    std::ranges::fill(spectrum, Complex{-1, -1});
  };
  auto part = [&](int64_t i) {
    return rint(i % 2 ? spectrum[i / 2].im : spectrum[i / 2].re);
  };
  serve(reset, [&] { recurse(kernel); }, [&] { return checksum(2 * n, part); });
}
