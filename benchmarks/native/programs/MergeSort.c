//===- MergeSort.c - Merge sort, in serial C ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "MergeSort.h"

#include <stdlib.h>

void serialMerge(const int32_t *from, Range a, Range b, int32_t *to,
                 int64_t at) {
  Range longer = length(a) < length(b) ? b : a;
  Range shorter = length(a) < length(b) ? a : b;
  if (length(longer) == 0)
    return;
  int64_t middle = (longer.begin + longer.end) >> 1;
  int32_t pivot = from[middle];
  int64_t split = lowerBound(from, shorter, pivot);
  int64_t place = at + (middle - longer.begin) + (split - shorter.begin);
  to[place] = pivot;
  serialMerge(from, (Range){longer.begin, middle},
              (Range){shorter.begin, split}, to, at);
  serialMerge(from, (Range){middle + 1, longer.end},
              (Range){split, shorter.end}, to, place + 1);
}

void serialSort(int32_t *keys, int32_t *scratch, Range range) {
  if (length(range) < 2)
    return;
  int64_t middle = (range.begin + range.end) >> 1;
  Range lower = {range.begin, middle}, upper = {middle, range.end};
  serialSort(keys, scratch, lower);
  serialSort(keys, scratch, upper);
  serialMerge(keys, lower, upper, scratch, range.begin);
  for (int64_t i = range.begin; i < range.end; ++i)
    keys[i] = scratch[i];
}

__attribute__((weak)) void kernel(int32_t *keys, int32_t *scratch, int64_t n) {
  serialSort(keys, scratch, (Range){0, n});
}

static int32_t uniformKey(int64_t i) { return randomBelow(i, 1 << 30); }

static int32_t exponentialKey(int64_t i) {
  int64_t halvings = __builtin_clz(randomBelow(2 * i, 1LL << 32) | 1);
  return halvings * 1024 + randomBelow(2 * i + 1, 1024);
}

static void shuffle(int32_t *keys, int32_t *scratch, int64_t n,
                    int32_t (*key)(int64_t)) {
  for (int64_t i = 0; i < n; ++i)
    keys[i] = key(i);
  fillIntegers(scratch, n, -1);
}

int main(int argc, char **argv) {
  static const char *const names[] = {"keys_uniform", "keys_exponential", NULL};
  int32_t (*key)(int64_t) =
      chooseVariant(argc, argv, names) == 0 ? uniformKey : exponentialKey;
  int64_t n = readSize();
  int32_t *keys = allocate(n, sizeof(int32_t));
  int32_t *scratch = allocate(n, sizeof(int32_t));
  shuffle(keys, scratch, n, key);
  announceReady();
  while (awaitRun()) {
    int64_t start = nanoseconds();
    kernel(keys, scratch, n);
    int64_t stop = nanoseconds();
    reportRun(start, stop, checksumIntegers(keys, n));
    shuffle(keys, scratch, n, key);
  }
  free(keys);
  free(scratch);
}
