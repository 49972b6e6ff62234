//===- mandelbrot.cpp - The Mandelbrot set --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "support/Peer.h"

static int32_t escapeTime(double cRe, double cIm, int32_t limit) {
  int32_t steps = 0;
  for (double re = 0, im = 0; re * re + im * im <= 4 && steps < limit;
       ++steps) {
    double nextRe = re * re - im * im + cRe;
    im = (re + re) * im + cIm;
    re = nextRe;
  }
  return steps;
}

int main() {
  int64_t side = readSize(), limit = readSize();
  auto pixels = allocate<int32_t>(side * side);
  double width = 2.5 / side, height = 1.25 / side;
  auto drawRow = [=](int32_t i) {
    for (int32_t j = 0; j < side; ++j)
      pixels[i * side + j] = escapeTime(-2 + j * width, i * height, limit);
  };
  serve([&] { std::ranges::fill(pixels, -1); },
        [&] { forEach(0, side, drawRow); }, [&] { return checksum(pixels); });
}
