//===- Mandelbrot.c - The Mandelbrot set, in serial C ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Mandelbrot.h"

#include <stdlib.h>

__attribute__((weak)) void kernel(Image image) {
  for (int64_t i = 0; i < image.side; ++i)
    drawRow(image, i);
}

int main(void) {
  int64_t side = readSize(), limit = readSize();
  Image image = {allocate(side * side, sizeof(int32_t)), side, limit,
                 2.5 / side, 1.25 / side};
  announceReady();
  while (awaitRun()) {
    fillIntegers(image.pixels, side * side, -1);
    int64_t start = nanoseconds();
    kernel(image);
    int64_t stop = nanoseconds();
    reportRun(start, stop, checksumIntegers(image.pixels, side * side));
  }
  free(image.pixels);
}
