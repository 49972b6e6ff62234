//===- SRAD.c - Anisotropic diffusion, in serial C ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "SRAD.h"

#include <stdlib.h>

void extend(float *image, int64_t side) {
  int64_t width = side + 2;
  for (int64_t k = 1; k <= side; ++k) {
    image[k] = image[width + k];
    image[(side + 1) * width + k] = image[side * width + k];
    image[k * width] = image[k * width + 1];
    image[k * width + side + 1] = image[k * width + side];
  }
}

float measureSpeckle(const float *image, int64_t side) {
  int64_t corner = side < 128 ? side : 128;
  double sum = 0, squares = 0;
  for (int64_t i = 1; i <= corner; ++i) {
    for (int64_t j = 1; j <= corner; ++j) {
      float pixel = image[i * (side + 2) + j], square = pixel * pixel;
      {
#pragma clang fp reassociate(on)
        sum += pixel;
        squares += square;
      }
    }
  }
  double count = (double)(corner * corner), mean = sum / count;
  return (float)((squares / count - mean * mean) / (mean * mean));
}

__attribute__((weak)) void kernel(Grids grids, int64_t steps) {
  for (int64_t step = 0; step < steps; ++step) {
    extend(grids.image, grids.side);
    float speckle = measureSpeckle(grids.image, grids.side);
    for (int64_t i = 1; i <= grids.side; ++i)
      measureRow(grids, i, speckle);
    for (int64_t i = 1; i <= grids.side; ++i)
      smoothRow(grids, i);
  }
}

static void drawNoise(float *grid, int64_t side) {
  for (int64_t i = 0; i < (side + 2) * (side + 2); ++i)
    grid[i] = 1 + (float)randomBelow(i, 256) / 128;
}

static uint64_t checksumPixels(const float *image, int64_t side) {
  uint64_t checksum = 0;
  for (int64_t i = 0; i < side; ++i) {
    for (int64_t j = 0; j < side; ++j) {
      union {
        float pixel;
        int32_t bits;
      } cell = {image[(i + 1) * (side + 2) + j + 1]};
      checksum = addToChecksum(checksum, i * side + j, cell.bits);
    }
  }
  return checksum;
}

static float *newGrid(int64_t side) {
  float *grid = allocate((side + 2) * (side + 2), sizeof(float));
  drawNoise(grid, side);
  return grid;
}

int main(void) {
  int64_t side = readSize(), steps = readSize();
  Grids grids = {side,          newGrid(side), newGrid(side), newGrid(side),
                 newGrid(side), newGrid(side), newGrid(side)};
  announceReady();
  while (awaitRun()) {
    drawNoise(grids.image, side);
    drawNoise(grids.conductances, side);
    int64_t start = nanoseconds();
    kernel(grids, steps);
    int64_t stop = nanoseconds();
    reportRun(start, stop, checksumPixels(grids.image, side));
  }
  free(grids.image);
  free(grids.north);
  free(grids.south);
  free(grids.west);
  free(grids.east);
  free(grids.conductances);
}
