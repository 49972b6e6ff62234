//===- Mandelbrot.h - The Mandelbrot set ------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_BENCHMARKS_NATIVE_PROGRAMS_MANDELBROT_H
#define TPAL_BENCHMARKS_NATIVE_PROGRAMS_MANDELBROT_H

#include "Driver.h"

EXTERN_C_BEGIN

typedef struct {
  int32_t *pixels;
  int64_t side;
  int32_t limit;
  double pixelWidth, pixelHeight;
} Image;

static inline int32_t escapeTime(double cRe, double cIm, int32_t limit) {
  int32_t steps = 0;
  for (double re = 0, im = 0; re * re + im * im <= 4 && steps < limit;
       ++steps) {
    double nextRe = re * re - im * im + cRe;
    im = (re + re) * im + cIm;
    re = nextRe;
  }
  return steps;
}

static inline void drawRow(Image image, int32_t i) {
  for (int32_t j = 0; j < image.side; ++j)
    image.pixels[i * image.side + j] = escapeTime(
        -2 + j * image.pixelWidth, i * image.pixelHeight, image.limit);
}

void kernel(Image image);

EXTERN_C_END

#endif // TPAL_BENCHMARKS_NATIVE_PROGRAMS_MANDELBROT_H
