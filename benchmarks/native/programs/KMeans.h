//===- KMeans.h - K-means ---------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_BENCHMARKS_NATIVE_PROGRAMS_KMEANS_H
#define TPAL_BENCHMARKS_NATIVE_PROGRAMS_KMEANS_H

#include "Driver.h"

EXTERN_C_BEGIN

enum { Clusters = 5, Features = 34 };

typedef struct {
  int32_t features[Features];
} Point;

/// What a round learns from some of the points.
typedef struct {
  uint32_t sums[Clusters][Features];
  uint32_t sizes[Clusters];
  uint32_t changes;
} Tally;

static inline int32_t nearest(const Point *point, const Point *centres) {
  int32_t best = INT32_MAX;
  for (int32_t c = 0; c < Clusters; ++c) {
    int32_t distance = 0;
    for (int f = 0; f < Features; ++f) {
      int32_t gap = point->features[f] - centres[c].features[f];
      distance += gap * gap;
    }
    int32_t rank = distance << 3 | c;
    best = rank < best ? rank : best;
  }
  return best & 7;
}

/// Labels a point and adds it to its cluster's row, in place.
static inline void assign(const Point *__restrict point,
                          const Point *__restrict centres,
                          int32_t *__restrict label, Tally *__restrict tally) {
  int32_t cluster = nearest(point, centres);
  tally->changes += cluster != *label;
  *label = cluster;
  ++tally->sizes[cluster];
  for (int f = 0; f < Features; ++f)
    tally->sums[cluster][f] += point->features[f];
}

void recentre(Point *centres, const Tally *tally);

void kernel(const Point *points, int64_t n, Point *centres, int32_t *labels,
            int64_t mostRounds);

EXTERN_C_END

#endif // TPAL_BENCHMARKS_NATIVE_PROGRAMS_KMEANS_H
