//===- Convolution.h - A layer of ResNet ------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_BENCHMARKS_NATIVE_PROGRAMS_CONVOLUTION_H
#define TPAL_BENCHMARKS_NATIVE_PROGRAMS_CONVOLUTION_H

#include "Tensors.h"

EXTERN_C_BEGIN

/// The three taps of one row of the filter are adjacent, as are their pixels.
static inline void convolvePixel(const float *image, const float *filter,
                                 float *out, int64_t side, int64_t channels,
                                 int64_t pixel) {
  int64_t y = pixel / side, x = pixel % side, depth = 3 * channels;
  float *sums = out + pixel * channels;
  fillFloats(sums, channels, 0);
  for (int64_t row = 0; row < 3; ++row)
    addProduct(sums, image + ((y + row) * (side + 2) + x) * channels,
               filter + row * depth * channels, depth, channels);
}

void kernel(const float *image, const float *filter, float *out, int64_t side,
            int64_t channels);

EXTERN_C_END

#endif // TPAL_BENCHMARKS_NATIVE_PROGRAMS_CONVOLUTION_H
