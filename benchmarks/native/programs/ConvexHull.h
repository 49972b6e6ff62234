//===- ConvexHull.h - Quickhull ---------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_BENCHMARKS_NATIVE_PROGRAMS_CONVEXHULL_H
#define TPAL_BENCHMARKS_NATIVE_PROGRAMS_CONVEXHULL_H

#include "Driver.h"

EXTERN_C_BEGIN

/// As a struct, clang would spend a tenth of the time on shuffles.
typedef double Point __attribute__((ext_vector_type(2)));

typedef struct {
  int64_t begin, end;
} Range;

/// The two edges from `a` to `b` by way of `apex`.
typedef struct {
  Point a, apex, b;
} Roof;

/// For each edge of a roof, a count of the points outside it or a place for
/// them.
typedef struct {
  int64_t first, second;
} Tally;

typedef struct {
  Point west, east;
} Extremes;

typedef struct {
  double height;
  int64_t position;
} Candidate;

enum { BlockLength = 2048 };

static inline int64_t length(Range range) { return range.end - range.begin; }

static inline int64_t countBlocks(Range range) {
  return (length(range) + BlockLength - 1) / BlockLength;
}

static inline Range blockRange(Range range, int64_t block) {
  int64_t low = range.begin + block * BlockLength, limit = low + BlockLength;
  Range part = {low, limit < range.end ? limit : range.end};
  return part;
}

static inline double height(Point a, Point b, Point point) {
  Point terms = (b - a).yx * (point - a);
  return terms.y - terms.x;
}

/// A new extreme is rare. Told so, clang branches; otherwise it selects, and
/// each point then waits for the one before it.
static inline Extremes widen(Extremes earlier, Extremes later) {
  if (__builtin_expect(later.west.x < earlier.west.x, false))
    earlier.west = later.west;
  if (__builtin_expect(later.east.x > earlier.east.x, false))
    earlier.east = later.east;
  return earlier;
}

static inline Candidate higher(Candidate earlier, Candidate later) {
  return later.height > earlier.height ? later : earlier;
}

static inline Extremes findExtremes(const Point *points, Range range) {
  Extremes extremes = {points[range.begin], points[range.begin]};
  for (int64_t i = range.begin + 1; i < range.end; ++i) {
    Extremes point = {points[i], points[i]};
    extremes = widen(extremes, point);
  }
  return extremes;
}

static inline Candidate findFarthest(const Point *points, Range range, Point a,
                                     Point b) {
  Candidate best = {0, 0};
  for (int64_t i = range.begin; i < range.end; ++i) {
    Candidate candidate = {height(a, b, points[i]), i};
    best = higher(best, candidate);
  }
  return best;
}

static inline Tally countOutside(const Point *points, Range range, Roof roof) {
  Tally counts = {0, 0};
  for (int64_t i = range.begin; i < range.end; ++i) {
    counts.first += height(roof.a, roof.apex, points[i]) > 0;
    counts.second += height(roof.apex, roof.b, points[i]) > 0;
  }
  return counts;
}

/// Returns where each group ends.
static inline Tally countsToPlaces(Tally *tallies, Range range) {
  int64_t blocks = countBlocks(range);
  Tally places = {range.begin, range.begin};
  for (int64_t block = 0; block < blocks; ++block)
    places.second += tallies[block].first;
  for (int64_t block = 0; block < blocks; ++block) {
    Tally counts = tallies[block];
    tallies[block] = places;
    places.first += counts.first;
    places.second += counts.second;
  }
  return places;
}

static inline void keepOutside(const Point *__restrict from,
                               Point *__restrict to, Range range, Roof roof,
                               Tally places) {
  for (int64_t i = range.begin; i < range.end; ++i) {
    Point point = from[i];
    if (height(roof.a, roof.apex, point) > 0)
      to[places.first++] = point;
    if (height(roof.apex, roof.b, point) > 0)
      to[places.second++] = point;
  }
}

/// Returns the number of vertices.
int64_t kernel(Point *points, Point *scratch, int64_t n);
int64_t serialChain(Point *points, Point *scratch, Range range, Point a,
                    Point b);

EXTERN_C_END

#endif // TPAL_BENCHMARKS_NATIVE_PROGRAMS_CONVEXHULL_H
