//===- Convolution.c - A layer of ResNet, in serial C ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Convolution.h"

#include <stdlib.h>

__attribute__((weak)) void kernel(const float *image, const float *filter,
                                  float *out, int64_t side, int64_t channels) {
  for (int64_t pixel = 0; pixel < side * side; ++pixel)
    convolvePixel(image, filter, out, side, channels, pixel);
}

int main(void) {
  int64_t side = readSize(), channels = readSize();
  int64_t numSamples = (side + 2) * (side + 2) * channels;
  int64_t numResults = side * side * channels;
  float *image = randomFloats(numSamples, 0);
  float *filter = randomFloats(9 * channels * channels, numSamples);
  float *out = allocateFloats(numResults);
  announceReady();
  while (awaitRun()) {
    spoil(out, numResults);
    int64_t start = nanoseconds();
    kernel(image, filter, out, side, channels);
    int64_t stop = nanoseconds();
    reportRun(start, stop, checksumFloats(out, numResults));
  }
  free(image);
  free(filter);
  free(out);
}
