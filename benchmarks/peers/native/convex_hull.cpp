//===- convex_hull.cpp - Quickhull ----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "support/Peer.h"

#include <vector>

/// As a struct, clang would spend a tenth of the time on shuffles.
using Point [[clang::ext_vector_type(2)]] = double;

/// The two edges from `a` to `b` by way of `apex`.
struct Roof {
  Point a, apex, b;
};

/// For each edge of a roof, a count of the points outside it, or their place.
struct Tally {
  int64_t first, second;
  Tally operator+(Tally other) const {
    return {first + other.first, second + other.second};
  }
};

struct Extremes {
  Point west, east;
};

struct Candidate {
  double height;
  int64_t position;
};

using Pieces = Blocks<2048>;

static double height(Point a, Point b, Point point) {
  Point terms = (b - a).yx * (point - a);
  return terms.y - terms.x;
}

/// A new extreme is rare. Told so, clang branches; otherwise it selects, and
/// each point then waits for the one before it.
constexpr auto widen = [](Extremes earlier, Extremes later) {
  if (later.west.x < earlier.west.x) [[unlikely]]
    earlier.west = later.west;
  if (later.east.x > earlier.east.x) [[unlikely]]
    earlier.east = later.east;
  return earlier;
};

constexpr auto higher = [](Candidate earlier, Candidate later) {
  return later.height > earlier.height ? later : earlier;
};

template <typename T>
static bool staysWhole(T, Range range) {
  return isSerial<T> || Pieces{range}.count() <= 1;
}

static auto mapPieces(auto tasks, Pieces pieces, auto body) {
  std::vector<decltype(body(pieces[0]))> results(pieces.count());
  tasks.loop(0, pieces.count(),
             [=, to = results.data()](int64_t i) { to[i] = body(pieces[i]); });
  return results;
}

/// Combines `element(i)` over a range that is not empty, from left to right.
static auto reduce(auto tasks, Range range, auto element, auto combine) {
  auto fold = [=](Range part) {
    auto total = element(part.begin);
    for (int64_t i = part.begin + 1; i < part.end; ++i)
      total = combine(total, element(i));
    return total;
  };
  if (staysWhole(tasks, range))
    return fold(range);
  auto parts = mapPieces(tasks, {range}, fold);
  return std::accumulate(parts.begin() + 1, parts.end(), parts[0], combine);
}

static Tally countOutside(const Point *points, Range range, Roof roof) {
  Tally counts = {0, 0};
  for (int64_t i = range.begin; i < range.end; ++i) {
    counts.first += height(roof.a, roof.apex, points[i]) > 0;
    counts.second += height(roof.apex, roof.b, points[i]) > 0;
  }
  return counts;
}

static Tally keepOutside(const Point *__restrict from, Point *__restrict to,
                         Range range, Roof roof, Tally places) {
  for (int64_t i = range.begin; i < range.end; ++i) {
    if (height(roof.a, roof.apex, from[i]) > 0)
      to[places.first++] = from[i];
    if (height(roof.apex, roof.b, from[i]) > 0)
      to[places.second++] = from[i];
  }
  return places;
}

/// Groups the points outside each edge, and returns where the groups end.
static Tally filter(auto tasks, const Point *from, Point *to, Range range,
                    Roof roof) {
  auto count = [=](Range part) { return countOutside(from, part, roof); };
  if (staysWhole(tasks, range))
    return keepOutside(from, to, range, roof,
                       {range.begin, range.begin + count(range).first});
  Pieces pieces = {range};
  std::vector<Tally> places = mapPieces(tasks, pieces, count);
  Tally total = std::accumulate(places.begin(), places.end(), Tally{});
  Tally starts = {range.begin, range.begin + total.first};
  std::exclusive_scan(places.begin(), places.end(), places.begin(), starts);
  tasks.loop(0, pieces.count(), [&](int64_t i) {
    keepOutside(from, to, pieces[i], roof, places[i]);
  });
  return starts + total;
}

static void copy(auto tasks, const Point *from, int64_t count, Point *to) {
  auto move = [=](int64_t i) { to[i] = from[i]; };
  staysWhole(tasks, {0, count}) ? Serial().loop(0, count, move)
                                : tasks.loop(0, count, move);
}

static int64_t chainThrough(auto tasks, Point *points, Point *scratch,
                            Range range, Roof roof) {
  auto chain = [=](auto tasks, Range part, Point a, Point b) -> int64_t {
    if (part.size() <= 1)
      return part.size();
    auto rate = [=](int64_t i) {
      return Candidate{height(a, b, scratch[i]), i};
    };
    Point apex = scratch[reduce(tasks, part, rate, higher).position];
    return chainThrough(tasks, scratch, points, part, {a, apex, b});
  };
  Tally ends = filter(tasks, points, scratch, range, roof);
  Range first = {range.begin, ends.first}, second = {ends.first, ends.second};
  auto [before, after] = tasks.invoke(
      [&](auto tasks) { return chain(tasks, first, roof.a, roof.apex); },
      [&](auto tasks) { return chain(tasks, second, roof.apex, roof.b); });
  int64_t place = range.begin + before;
  points[place] = roof.apex;
  copy(tasks, scratch + first.begin, before, points + range.begin);
  copy(tasks, scratch + second.begin, after, points + place + 1);
  return before + after + 1;
}

/// Returns the number of vertices.
static int64_t findHull(auto tasks, Point *points, Point *scratch, int64_t n) {
  auto alone = [=](int64_t i) { return Extremes{points[i], points[i]}; };
  auto [west, east] = reduce(tasks, {0, n}, alone, widen);
  int64_t last =
      chainThrough(tasks, points, scratch, {0, n}, {west, east, west});
  points[last] = west;
  return last + 1;
}

enum Distribution { InCircle, Kuzmin, OnCircle };

static void scatter(std::span<Point> points, int64_t distribution) {
  // The points must round just as those of the MLIR program do.
#pragma clang fp contract(off) reassociate(off)
  auto draw = [](int64_t key) {
    return (randomBelow(key, 1 << 26) + 0.5) / 0x1p25 - 1;
  };
  for (int64_t i = 0, key = 0; i < std::ssize(points); key += 2) {
    double u = draw(key), v = draw(key + 1), share = u * u + v * v;
    if (share >= 1)
      continue;
    double outside = 1 - share * (1 - 0x1p-20);
    double radius = distribution == InCircle ? 0x1p25 * sqrt(share)
                    : distribution == Kuzmin
                        ? 32 * sqrt(1 / (outside * outside) - 1)
                        : 0x1p25;
    double stretch = radius / sqrt(share);
    points[i++] = Point{trunc(u * stretch), trunc(v * stretch)};
  }
}

int main(int argc, char **argv) {
  int64_t n = readSize(), count = 0;
  auto input = allocate<Point>(n), points = allocate<Point>(n),
       scratch = allocate<Point>(n);
  scatter(input, readSize());
  if (isInputWanted(argc, argv))
    return printPoints(
        {reinterpret_cast<double *>(input.data()), size_t(2 * n)});
  auto kernel = [&](auto tasks) {
    return findHull(tasks, points.data(), scratch.data(), n);
  };
  auto reset = [&] {
    std::ranges::copy(input, points.begin());
    std::ranges::fill(scratch, Point{0, 0});
  };
  auto twiceArea = [&] {
    int64_t sum = 0;
    for (int64_t i = 2; i < count; ++i)
      sum += int64_t(height(points[0], points[i], points[i - 1]));
    return sum;
  };
  serve(reset, [&] { count = recurse(kernel); }, twiceArea);
}
