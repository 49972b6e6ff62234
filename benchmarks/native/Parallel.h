//===- Parallel.h - The benchmarks over a task library ----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A Runtime provides:
//
//   enter(f)             runs f where it may make tasks
//   invoke(f, g, ...)    runs all in parallel and waits; it starts with f,
//                        without which knapsack would prune far less
//   forEach(range, f)    a parallel loop, with the library's own grain size
//   Group                run(f) makes a task, and wait() joins them all
//
// Each kernel forks for `levels` levels of recursion, its cutoff, and calls the
// serial code below them.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_BENCHMARKS_NATIVE_PARALLEL_H
#define TPAL_BENCHMARKS_NATIVE_PARALLEL_H

#include "Kernels.h"

#include <algorithm>
#include <atomic>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <type_traits>

template <typename Runtime>
class Parallel {
public:
  /// Takes the command line PROGRAM [CUTOFF]. Without a cutoff it always forks.
  static int main(int argc, char **argv) {
    char *rest = nullptr;
    cutoff = argc == 3 ? std::strtol(argv[2], &rest, 10) : LONG_MAX;
    if (argc < 2 || argc > 3 || cutoff < 1 || (rest && *rest)) {
      std::fprintf(stderr, "usage: %s PROGRAM [CUTOFF]\n", argv[0]);
      return 2;
    }
    Kernels kernels = {start<fib>,       start<delannoy>, start<treeSum>,
                       start<queens>,    start<pack>,     start<sort>,
                       start<countNodes>};
    return drive(argv[1], &kernels);
  }

private:
  static inline long cutoff;

  template <auto Kernel, typename Result, typename... Arguments>
  static Result start(Arguments... arguments) {
    if constexpr (std::is_void_v<Result>) {
      Runtime::enter([&] { Kernel(cutoff, arguments...); });
    } else {
      Result result;
      Runtime::enter([&] { result = Kernel(cutoff, arguments...); });
      return result;
    }
  }

  static int64_t fib(long levels, int64_t n) {
    if (levels == 0 || n < 2)
      return serialFib(n);
    int64_t a, b;
    Runtime::invoke([&] { a = fib(levels - 1, n - 1); },
                    [&] { b = fib(levels - 1, n - 2); });
    return a + b;
  }

  static int64_t delannoy(long levels, int64_t m, int64_t n) {
    if (levels == 0 || m == 0 || n == 0)
      return serialDelannoy(m, n);
    int64_t a, b, c;
    Runtime::invoke([&] { a = delannoy(levels - 1, m - 1, n); },
                    [&] { b = delannoy(levels - 1, m - 1, n - 1); },
                    [&] { c = delannoy(levels - 1, m, n - 1); });
    return a + b + c;
  }

  static int64_t treeSum(long levels, const Tree *tree, int32_t node) {
    if (levels == 0 || node < 0)
      return serialTreeSum(tree, node);
    int64_t a, b;
    Runtime::invoke([&] { a = treeSum(levels - 1, tree, tree->left[node]); },
                    [&] { b = treeSum(levels - 1, tree, tree->right[node]); });
    return tree->values[node] + a + b;
  }

  static int64_t queens(long levels, int64_t n, int64_t row, uint32_t columns,
                        uint32_t rising, uint32_t falling) {
    if (levels == 0 || row == n)
      return serialQueens(n, row, columns, rising, falling);
    uint32_t attacked = columns | rising | falling;
    std::atomic<int64_t> count = 0;
    typename Runtime::Group group;
    for (int64_t column = 0; column < n; ++column) {
      uint32_t queen = 1U << column;
      if (!(attacked & queen))
        group.run([&, queen] {
          count += queens(levels - 1, n, row + 1, columns | queen,
                          (rising | queen) << 1, (falling | queen) >> 1);
        });
    }
    group.wait();
    return count;
  }

  static int64_t pack(long levels, Knapsack *sack, int64_t item, int64_t room,
                      int64_t value) {
    if (levels == 0 || room < 0 || item == sack->count)
      return serialPack(sack, item, room, value);
    if (!isPromising(sack, item, room, value))
      return 0;
    int64_t with, without;
    Runtime::invoke(
        [&] {
          with = pack(levels - 1, sack, item + 1, room - sack->weights[item],
                      value + sack->values[item]);
        },
        [&] { without = pack(levels - 1, sack, item + 1, room, value); });
    return std::max(with, without);
  }

  static void merge(long levels, const int32_t *from, Range a, Range b,
                    int32_t *to, int64_t at) {
    Range longer = length(a) < length(b) ? b : a;
    Range shorter = length(a) < length(b) ? a : b;
    if (levels == 0 || length(longer) == 0)
      return serialMerge(from, a, b, to, at);
    int64_t middle = (longer.begin + longer.end) >> 1;
    int32_t pivot = from[middle];
    int64_t split = lowerBound(from, shorter, pivot);
    int64_t place = at + (middle - longer.begin) + (split - shorter.begin);
    to[place] = pivot;
    Runtime::invoke(
        [&] {
          merge(levels - 1, from, {longer.begin, middle},
                {shorter.begin, split}, to, at);
        },
        [&] {
          merge(levels - 1, from, {middle + 1, longer.end},
                {split, shorter.end}, to, place + 1);
        });
  }

  static void sort(long levels, int32_t *keys, int32_t *scratch, Range range) {
    if (levels == 0 || length(range) < 2)
      return serialSort(keys, scratch, range);
    int64_t middle = (range.begin + range.end) >> 1;
    Range lower = {range.begin, middle}, upper = {middle, range.end};
    Runtime::invoke([&] { sort(levels - 1, keys, scratch, lower); },
                    [&] { sort(levels - 1, keys, scratch, upper); });
    merge(levels, keys, lower, upper, scratch, range.begin);
    Runtime::forEach(range, [=](int64_t i) { keys[i] = scratch[i]; });
  }

  static int64_t countNodes(long levels, const Digest *state, int64_t children,
                            Branching branching) {
    if (levels == 0 || children == 0)
      return serialCountNodes(state, children, branching);
    std::atomic<int64_t> nodes = 1;
    typename Runtime::Group group;
    for (int64_t i = 0; i < children; ++i)
      group.run([&, i] {
        Digest child;
        sha1(state, true, i, &child);
        nodes += countNodes(levels - 1, &child,
                            countChildren(&child, branching), branching);
      });
    group.wait();
    return nodes;
  }
};

#endif // TPAL_BENCHMARKS_NATIVE_PARALLEL_H
