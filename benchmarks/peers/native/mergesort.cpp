//===- mergesort.cpp - Merge sort -----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "support/Peer.h"

static int64_t lowerBound(const int32_t *keys, Range range, int32_t key) {
  while (range.begin < range.end) {
    int64_t middle = range.middle();
    bool isBelow = keys[middle] < key;
    range.begin = isBelow ? middle + 1 : range.begin;
    range.end = isBelow ? range.end : middle;
  }
  return range.begin;
}

static void merge(auto tasks, const int32_t *from, Range a, Range b,
                  int32_t *to) {
  Range longer = a.size() < b.size() ? b : a;
  Range shorter = a.size() < b.size() ? a : b;
  if (longer.size() == 0)
    return;
  int64_t middle = longer.middle();
  int32_t pivot = from[middle];
  int64_t split = lowerBound(from, shorter, pivot);
  int32_t *place = to + (middle - longer.begin) + (split - shorter.begin);
  *place = pivot;
  tasks.invoke(
      [=](auto tasks) {
        merge(tasks, from, {longer.begin, middle}, {shorter.begin, split}, to);
      },
      [=](auto tasks) {
        merge(tasks, from, {middle + 1, longer.end}, {split, shorter.end},
              place + 1);
      });
}

static void sort(auto tasks, int32_t *keys, int32_t *scratch, Range range) {
  if (range.size() < 2)
    return;
  Range lower = {range.begin, range.middle()}, upper = {lower.end, range.end};
  tasks.invoke([=](auto tasks) { sort(tasks, keys, scratch, lower); },
               [=](auto tasks) { sort(tasks, keys, scratch, upper); });
  merge(tasks, keys, lower, upper, scratch + range.begin);
  tasks.loop(range.begin, range.end, [=](int64_t i) { keys[i] = scratch[i]; });
}

static int32_t uniformKey(int64_t i) { return randomBelow(i, 1 << 30); }

static int32_t exponentialKey(int64_t i) {
  int halvings = std::countl_zero<uint32_t>(randomBelow(2 * i, 1LL << 32) | 1);
  return halvings * 1024 + int(randomBelow(2 * i + 1, 1024));
}

int main(int argc, char **argv) {
  int variant =
      findName(argc == 2 ? argv[1] : "", {"keys_uniform", "keys_exponential"});
  int64_t n = readSize();
  auto keys = allocate<int32_t>(n), scratch = allocate<int32_t>(n);
  auto kernel = [&](auto tasks) {
    sort(tasks, keys.data(), scratch.data(), {0, n});
  };
  auto reset = [&] {
    generate(keys, variant == 0 ? uniformKey : exponentialKey);
    std::ranges::fill(scratch, -1);
  };
  serve(reset, [&] { recurse(kernel); }, [&] { return checksum(keys); });
}
