//===- SRAD.h - Anisotropic diffusion ---------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_BENCHMARKS_NATIVE_PROGRAMS_SRAD_H
#define TPAL_BENCHMARKS_NATIVE_PROGRAMS_SRAD_H

#include "Driver.h"

EXTERN_C_BEGIN

/// Each grid has `side + 2` rows of `side + 2` cells.
typedef struct {
  int64_t side;
  float *image, *north, *south, *west, *east, *conductances;
} Grids;

static inline float conductance(float pixel, float n, float s, float w, float e,
                                float speckle) {
  float gradient = (n * n + s * s + w * w + e * e) / (pixel * pixel);
  float laplacian = (n + s + w + e) / pixel;
  float spread = 0.5F * gradient - 0.0625F * (laplacian * laplacian);
  float level = 1 + 0.25F * laplacian;
  float variation = spread / (level * level);
  float unclamped = 1 / (1 + (variation - speckle) / (speckle * (1 + speckle)));
  float positive = unclamped > 0 ? unclamped : 0;
  return positive < 1 ? positive : 1;
}

/// The first sweep, over row `i`.
static inline void measureRow(Grids grids, int64_t i, float speckle) {
  int64_t width = grids.side + 2;
#pragma clang loop vectorize(assume_safety)
  for (int64_t k = i * width + 1; k <= i * width + grids.side; ++k) {
    float pixel = grids.image[k];
    float n = grids.image[k - width] - pixel,
          s = grids.image[k + width] - pixel;
    float w = grids.image[k - 1] - pixel, e = grids.image[k + 1] - pixel;
    grids.north[k] = n;
    grids.south[k] = s;
    grids.west[k] = w;
    grids.east[k] = e;
    grids.conductances[k] = conductance(pixel, n, s, w, e, speckle);
  }
}

/// The second sweep, over row `i`.
static inline void smoothRow(Grids grids, int64_t i) {
  int64_t width = grids.side + 2;
#pragma clang loop vectorize(assume_safety)
  for (int64_t k = i * width + 1; k <= i * width + grids.side; ++k) {
    float own = grids.conductances[k];
    float below = grids.conductances[k + width],
          beside = grids.conductances[k + 1];
    grids.image[k] += 0.125F * (own * grids.north[k] + below * grids.south[k] +
                                own * grids.west[k] + beside * grids.east[k]);
  }
}

/// These two take microseconds, so the peers leave them serial.
void extend(float *image, int64_t side);
float measureSpeckle(const float *image, int64_t side);

void kernel(Grids grids, int64_t steps);

EXTERN_C_END

#endif // TPAL_BENCHMARKS_NATIVE_PROGRAMS_SRAD_H
