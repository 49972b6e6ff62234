//===- ConvexHull.c - Quickhull, in serial C ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ConvexHull.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static Tally filter(const Point *from, Point *to, Range range, Roof roof) {
  int64_t blocks = countBlocks(range);
  Tally *tallies = malloc(blocks * sizeof(Tally));
  if (!tallies) {
    perror("malloc");
    exit(1);
  }
  for (int64_t block = 0; block < blocks; ++block)
    tallies[block] = countOutside(from, blockRange(range, block), roof);
  Tally ends = countsToPlaces(tallies, range);
  for (int64_t block = 0; block < blocks; ++block)
    keepOutside(from, to, blockRange(range, block), roof, tallies[block]);
  free(tallies);
  return ends;
}

static void copy(const Point *restrict from, int64_t count,
                 Point *restrict to) {
  for (int64_t i = 0; i < count; ++i)
    to[i] = from[i];
}

static int64_t chainThrough(Point *points, Point *scratch, Range range,
                            Roof roof) {
  Tally ends = filter(points, scratch, range, roof);
  Range first = {range.begin, ends.first}, second = {ends.first, ends.second};
  int64_t before = serialChain(scratch, points, first, roof.a, roof.apex);
  int64_t after = serialChain(scratch, points, second, roof.apex, roof.b);
  int64_t place = range.begin + before;
  points[place] = roof.apex;
  copy(scratch + first.begin, before, points + range.begin);
  copy(scratch + second.begin, after, points + place + 1);
  return before + after + 1;
}

int64_t serialChain(Point *points, Point *scratch, Range range, Point a,
                    Point b) {
  if (length(range) <= 1)
    return length(range);
  Point apex = points[findFarthest(points, range, a, b).position];
  return chainThrough(points, scratch, range, (Roof){a, apex, b});
}

__attribute__((weak)) int64_t kernel(Point *points, Point *scratch, int64_t n) {
  Range all = {0, n};
  Extremes extremes = findExtremes(points, all);
  Roof ring = {extremes.west, extremes.east, extremes.west};
  int64_t last = chainThrough(points, scratch, all, ring);
  points[last] = extremes.west;
  return last + 1;
}

typedef enum { InCircle, Kuzmin, OnCircle } Distribution;

static double randomCoordinate(int64_t key) {
  return ((double)randomBelow(key, 1 << 26) + 0.5) / 0x1p25 - 1;
}

static double radiusHolding(double share, Distribution distribution) {
  if (distribution == InCircle)
    return 0x1p25 * sqrt(share);
  if (distribution == Kuzmin) {
    double outside = 1 - share * (1 - 0x1p-20);
    return 32 * sqrt(1 / (outside * outside) - 1);
  }
  return 0x1p25;
}

static void scatter(Point *points, int64_t n, Distribution distribution) {
  for (int64_t i = 0, key = 0; i < n; key += 2) {
    double u = randomCoordinate(key), v = randomCoordinate(key + 1);
    double share = u * u + v * v;
    if (share < 1) {
      double stretch = radiusHolding(share, distribution) / sqrt(share);
      points[i++] = (Point){trunc(u * stretch), trunc(v * stretch)};
    }
  }
}

static int64_t twiceArea(const Point *polygon, int64_t count) {
  int64_t sum = 0;
  for (int64_t i = 2; i < count; ++i)
    sum += (int64_t)height(polygon[0], polygon[i], polygon[i - 1]);
  return sum;
}

int main(void) {
  int64_t n = readSize();
  Point *input = allocate(n, sizeof(Point));
  Point *points = allocate(n, sizeof(Point));
  Point *scratch = allocate(n, sizeof(Point));
  scatter(input, n, readSize());
  announceReady();
  while (awaitRun()) {
    for (int64_t i = 0; i < n; ++i) {
      points[i] = input[i];
      scratch[i] = (Point){0, 0};
    }
    int64_t start = nanoseconds();
    int64_t count = kernel(points, scratch, n);
    int64_t stop = nanoseconds();
    reportRun(start, stop, twiceArea(points, count));
  }
  free(input);
  free(points);
  free(scratch);
}
