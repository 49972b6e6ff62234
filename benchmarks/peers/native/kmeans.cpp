//===- kmeans.cpp - K-means -----------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "support/Peer.h"

constexpr int clusters = 5, features = 34;
using Point = int32_t[features];

/// What a round learns from some of the points.
struct Tally {
  uint32_t sums[clusters][features], sizes[clusters], changes;

  Tally &operator+=(const Tally &other) {
    for (int c = 0; c < clusters; ++c) {
      for (int f = 0; f < features; ++f)
        sums[c][f] += other.sums[c][f];
      sizes[c] += other.sizes[c];
    }
    changes += other.changes;
    return *this;
  }
};

/// Labels a point and adds it to its cluster's row, in place.
static void assign(const int32_t *__restrict point,
                   const Point *__restrict centres, int32_t &__restrict label,
                   Tally &__restrict tally) {
  int32_t best = INT32_MAX;
  // Left alone, clang vectorises over the clusters, which is six times slower.
#pragma clang loop unroll(disable)
  for (int32_t c = 0; c < clusters; ++c) {
    int32_t distance = 0;
#pragma clang loop vectorize_width(16) interleave_count(2) unroll(disable)
    for (int f = 0; f < features; ++f) {
      int32_t gap = point[f] - centres[c][f];
      distance += gap * gap;
    }
    best = std::min(best, distance << 3 | c);
  }
  int32_t cluster = best & 7;
  tally.changes += cluster != label;
  label = cluster;
  ++tally.sizes[cluster];
  for (int f = 0; f < features; ++f)
    tally.sums[cluster][f] += point[f];
}

static void cluster(const Point *points, Point *centres,
                    std::span<int32_t> labels, int64_t mostRounds) {
  for (int64_t round = 0; round < mostRounds; ++round) {
    auto tally =
        accumulate<Tally>(0, labels.size(), [=](Tally &own, int64_t i) {
          assign(points[i], centres, labels[i], own);
        });
    for (int c = 0; c < clusters; ++c)
      for (int f = 0; f < features; ++f)
        centres[c][f] = tally.sums[c][f] / std::max(tally.sizes[c], 1U);
    if (tally.changes == 0)
      break;
  }
}

int main() {
  int64_t n = readSize(), mostRounds = readSize();
  auto asPoints = [](auto v) { return reinterpret_cast<Point *>(v.data()); };
  Point *points = asPoints(randomIntegers(n * features, 256));
  auto centres = allocate<int32_t>(size_t{clusters} * features),
       labels = allocate<int32_t>(n);
  auto reset = [&] {
    generate(centres, [](int64_t i) { return randomBelow(i, 256); });
    std::ranges::fill(labels, -1);
  };
  serve(
      reset, [&] { cluster(points, asPoints(centres), labels, mostRounds); },
      [&] { return checksum(labels) + checksum(centres); });
}
