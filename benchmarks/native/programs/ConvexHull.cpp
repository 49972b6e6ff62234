//===- ConvexHull.cpp - Quickhull, in parallel ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ConvexHull.h"
#include "Peer.h"

#include <algorithm>
#include <numeric>
#include <vector>

/// Calls `body(block, part)` for each block of the range. One needs no task.
template <typename Body>
static void forEachBlock(Range range, Body body) {
  if (countBlocks(range) == 1)
    return body(0, range);
  peer::forEachTask(0, countBlocks(range), [=](int64_t block) {
    body(block, blockRange(range, block));
  });
}

template <typename Body>
static auto mapBlocks(Range range, Body body) {
  std::vector<decltype(body(range))> results(countBlocks(range));
  forEachBlock(range, [=, to = results.data()](int64_t block, Range part) {
    to[block] = body(part);
  });
  return results;
}

template <typename Body, typename Combine>
static auto reduceBlocks(Range range, Body body, Combine combine) {
  auto parts = mapBlocks(range, body);
  return std::accumulate(parts.begin() + 1, parts.end(), parts[0], combine);
}

static Tally filter(const Point *from, Point *to, Range range, Roof roof) {
  std::vector<Tally> tallies = mapBlocks(
      range, [=](Range part) { return countOutside(from, part, roof); });
  Tally ends = countsToPlaces(tallies.data(), range);
  forEachBlock(range, [=, places = tallies.data()](int64_t block, Range part) {
    keepOutside(from, to, part, roof, places[block]);
  });
  return ends;
}

static void copy(const Point *from, int64_t count, Point *to) {
  forEachBlock({0, count}, [=](int64_t, Range part) {
    std::copy(from + part.begin, from + part.end, to + part.begin);
  });
}

static int64_t chain(int64_t levels, Point *points, Point *scratch, Range range,
                     Point a, Point b);

static int64_t chainThrough(int64_t levels, Point *points, Point *scratch,
                            Range range, Roof roof) {
  Tally ends = filter(points, scratch, range, roof);
  Range first = {range.begin, ends.first}, second = {ends.first, ends.second};
  int64_t before, after;
  peer::invoke(
      [&] {
        before = chain(levels - 1, scratch, points, first, roof.a, roof.apex);
      },
      [&] {
        after = chain(levels - 1, scratch, points, second, roof.apex, roof.b);
      });
  int64_t place = range.begin + before;
  points[place] = roof.apex;
  copy(scratch + first.begin, before, points + range.begin);
  copy(scratch + second.begin, after, points + place + 1);
  return before + after + 1;
}

static int64_t chain(int64_t levels, Point *points, Point *scratch, Range range,
                     Point a, Point b) {
  if (levels == 0 || length(range) <= 1)
    return serialChain(points, scratch, range, a, b);
  Candidate best = reduceBlocks(
      range, [=](Range part) { return findFarthest(points, part, a, b); },
      higher);
  return chainThrough(levels, points, scratch, range,
                      {a, points[best.position], b});
}

int64_t kernel(Point *points, Point *scratch, int64_t n) {
  return peer::enter([=] {
    Range all = {0, n};
    auto [west, east] = reduceBlocks(
        all, [=](Range part) { return findExtremes(points, part); }, widen);
    int64_t last =
        chainThrough(peer::cutoff(), points, scratch, all, {west, east, west});
    points[last] = west;
    return last + 1;
  });
}
