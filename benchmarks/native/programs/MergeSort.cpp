//===- MergeSort.cpp - Merge sort, in parallel ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "MergeSort.h"
#include "Peer.h"

static void merge(int64_t levels, const int32_t *from, Range a, Range b,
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
  peer::invoke(
      [&] {
        merge(levels - 1, from, {longer.begin, middle}, {shorter.begin, split},
              to, at);
      },
      [&] {
        merge(levels - 1, from, {middle + 1, longer.end}, {split, shorter.end},
              to, place + 1);
      });
}

static void sort(int64_t levels, int32_t *keys, int32_t *scratch, Range range) {
  if (levels == 0 || length(range) < 2)
    return serialSort(keys, scratch, range);
  int64_t middle = (range.begin + range.end) >> 1;
  Range lower = {range.begin, middle}, upper = {middle, range.end};
  peer::invoke([&] { sort(levels - 1, keys, scratch, lower); },
               [&] { sort(levels - 1, keys, scratch, upper); });
  merge(levels, keys, lower, upper, scratch, range.begin);
  peer::forEachTask(range.begin, range.end,
                    [=](int64_t i) { keys[i] = scratch[i]; });
}

void kernel(int32_t *keys, int32_t *scratch, int64_t n) {
  peer::enter([=] { sort(peer::cutoff(), keys, scratch, {0, n}); });
}
