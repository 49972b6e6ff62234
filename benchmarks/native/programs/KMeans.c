//===- KMeans.c - K-means, in serial C ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "KMeans.h"

#include <stdlib.h>

void recentre(Point *centres, const Tally *tally) {
  for (int c = 0; c < Clusters; ++c) {
    uint32_t size = tally->sizes[c] ? tally->sizes[c] : 1;
    for (int f = 0; f < Features; ++f)
      centres[c].features[f] = tally->sums[c][f] / size;
  }
}

__attribute__((weak)) void kernel(const Point *points, int64_t n,
                                  Point *centres, int32_t *labels,
                                  int64_t mostRounds) {
  for (int64_t round = 0; round < mostRounds; ++round) {
    Tally tally = {0};
    for (int64_t i = 0; i < n; ++i)
      assign(&points[i], centres, &labels[i], &tally);
    recentre(centres, &tally);
    if (tally.changes == 0)
      break;
  }
}

static void draw(Point *points, int64_t n) {
  for (int64_t i = 0; i < n; ++i) {
    for (int f = 0; f < Features; ++f)
      points[i].features[f] = randomBelow(i * Features + f, 256);
  }
}

int main(void) {
  int64_t n = readSize(), mostRounds = readSize();
  Point *points = allocate(n, sizeof(Point));
  Point *centres = allocate(Clusters, sizeof(Point));
  int32_t *labels = allocate(n, sizeof(int32_t));
  draw(points, n);
  announceReady();
  while (awaitRun()) {
    draw(centres, Clusters);
    fillIntegers(labels, n, -1);
    int64_t start = nanoseconds();
    kernel(points, n, centres, labels, mostRounds);
    int64_t stop = nanoseconds();
    uint64_t ofCentres = checksumIntegers((const int32_t *)centres,
                                          (int64_t)Clusters * Features);
    reportRun(start, stop, checksumIntegers(labels, n) + ofCentres);
  }
  free(points);
  free(centres);
  free(labels);
}
