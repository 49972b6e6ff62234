//===- srad.cpp - Anisotropic diffusion -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "support/Peer.h"

/// Each grid has `side + 2` rows of `side + 2` cells.
struct Grids {
  int64_t side;
  std::span<float> image, north, south, west, east, conductances;
};

static void extend(std::span<float> image, int64_t side) {
  for (int64_t k = 1, width = side + 2; k <= side; ++k) {
    image[k] = image[width + k];
    image[(side + 1) * width + k] = image[side * width + k];
    image[k * width] = image[k * width + 1];
    image[k * width + side + 1] = image[k * width + side];
  }
}

static float measureSpeckle(std::span<float> image, int64_t side) {
  int64_t corner = std::min<int64_t>(side, 128);
  double sum = 0, squares = 0;
  for (int64_t i = 1; i <= corner; ++i) {
    for (float pixel : image.subspan(i * (side + 2) + 1, corner)) {
      sum += pixel;
      squares += pixel * pixel;
    }
  }
  double count = corner * corner, mean = sum / count;
  return (squares / count - mean * mean) / (mean * mean);
}

static float conductance(float pixel, float n, float s, float w, float e,
                         float speckle) {
  float gradient = (n * n + s * s + w * w + e * e) / (pixel * pixel);
  float laplacian = (n + s + w + e) / pixel;
  float spread = 0.5F * gradient - 0.0625F * (laplacian * laplacian);
  float level = 1 + 0.25F * laplacian, variation = spread / (level * level);
  float unclamped = 1 / (1 + (variation - speckle) / (speckle * (1 + speckle)));
  float positive = unclamped > 0 ? unclamped : 0;
  return positive < 1 ? positive : 1;
}

static void diffuse(Grids g) {
  // These two take microseconds, so the peers leave them serial.
  extend(g.image, g.side);
  float speckle = measureSpeckle(g.image, g.side);
  int64_t width = g.side + 2;
  forEach(1, g.side + 1, [=](int64_t i) {
#pragma clang loop vectorize(assume_safety)
    for (int64_t k = i * width + 1; k <= i * width + g.side; ++k) {
      float pixel = g.image[k];
      float n = g.image[k - width] - pixel, s = g.image[k + width] - pixel;
      float w = g.image[k - 1] - pixel, e = g.image[k + 1] - pixel;
      g.north[k] = n, g.south[k] = s, g.west[k] = w, g.east[k] = e;
      g.conductances[k] = conductance(pixel, n, s, w, e, speckle);
    }
  });
  forEach(1, g.side + 1, [=](int64_t i) {
#pragma clang loop vectorize(assume_safety)
    for (int64_t k = i * width + 1; k <= i * width + g.side; ++k) {
      float own = g.conductances[k], below = g.conductances[k + width];
      g.image[k] +=
          0.125F * (own * g.north[k] + below * g.south[k] + own * g.west[k] +
                    g.conductances[k + 1] * g.east[k]);
    }
  });
}

int main() {
  int64_t side = readSize(), steps = readSize();
  auto noise = [](int64_t i) { return 1 + float(randomBelow(i, 256)) / 128; };
  auto grid = [&] {
    return generate(allocate<float>((side + 2) * (side + 2)), noise);
  };
  Grids grids = {side, grid(), grid(), grid(), grid(), grid(), grid()};
  auto bitsOfPixel = [&](int64_t i) {
    return std::bit_cast<int32_t>(
        grids.image[(i / side + 1) * (side + 2) + i % side + 1]);
  };
  serve(
      [&] {
        generate(grids.image, noise), generate(grids.conductances, noise);
      },
      [&] { diffuse(grids); },
      [&] { return checksum(side * side, bitsOfPixel); }, steps);
}
