//===- Serial.c - The benchmarks in plain C -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Kernels.h"

int64_t serialFib(int64_t n) {
  if (n < 2)
    return n;
  return serialFib(n - 1) + serialFib(n - 2);
}

int64_t serialDelannoy(int64_t m, int64_t n) {
  if (m == 0 || n == 0)
    return 1;
  return serialDelannoy(m - 1, n) + serialDelannoy(m - 1, n - 1) +
         serialDelannoy(m, n - 1);
}

int64_t serialTreeSum(const Tree *tree, int32_t node) {
  if (node < 0)
    return 0;
  return tree->values[node] + serialTreeSum(tree, tree->left[node]) +
         serialTreeSum(tree, tree->right[node]);
}

int64_t serialQueens(int64_t n, int64_t row, uint32_t columns, uint32_t rising,
                     uint32_t falling) {
  if (row == n)
    return 1;
  uint32_t attacked = columns | rising | falling;
  int64_t count = 0;
  for (int64_t column = 0; column < n; ++column) {
    uint32_t queen = 1U << column;
    if (!(attacked & queen))
      count += serialQueens(n, row + 1, columns | queen, (rising | queen) << 1,
                            (falling | queen) >> 1);
  }
  return count;
}

int64_t serialPack(Knapsack *sack, int64_t item, int64_t room, int64_t value) {
  if (room < 0)
    return 0;
  if (item == sack->count) {
    recordPacking(sack, value);
    return value;
  }
  if (!isPromising(sack, item, room, value))
    return 0;
  int64_t with = serialPack(sack, item + 1, room - sack->weights[item],
                            value + sack->values[item]);
  int64_t without = serialPack(sack, item + 1, room, value);
  return with > without ? with : without;
}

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

void sha1(const Digest *head, bool hasTail, uint32_t tail, Digest *digest) {
  static const uint32_t initial[5] = {0x67452301, 0xEFCDAB89, 0x98BADCFE,
                                      0x10325476, 0xC3D2E1F0};
  uint32_t window[16] = {0};
  for (int i = 0; i < 5; ++i)
    window[i] = head->words[i];
  window[5] = hasTail ? tail : 0x80000000;
  window[6] = hasTail ? 0x80000000 : 0;
  window[15] = hasTail ? 192 : 160;

  uint32_t a = initial[0], b = initial[1], c = initial[2], d = initial[3],
           e = initial[4];
#pragma clang loop unroll(full)
  for (unsigned t = 0; t < 80; ++t) {
    if (t >= 16)
      window[t % 16] =
          __builtin_rotateleft32(window[(t - 3) % 16] ^ window[(t - 8) % 16] ^
                                     window[(t - 14) % 16] ^ window[t % 16],
                                 1);
    uint32_t mixed = t < 20   ? (d ^ (b & (c ^ d))) + 0x5A827999
                     : t < 40 ? (b ^ c ^ d) + 0x6ED9EBA1
                     : t < 60 ? ((b & c) | (d & (b ^ c))) + 0x8F1BBCDC
                              : (b ^ c ^ d) + 0xCA62C1D6;
    uint32_t next = e + window[t % 16] + mixed + __builtin_rotateleft32(a, 5);
    e = d;
    d = c;
    c = __builtin_rotateleft32(b, 30);
    b = a;
    a = next;
  }
  *digest = (Digest){{initial[0] + a, initial[1] + b, initial[2] + c,
                      initial[3] + d, initial[4] + e}};
}

int64_t serialCountNodes(const Digest *state, int64_t children,
                         Branching branching) {
  int64_t nodes = 1;
  for (int64_t i = 0; i < children; ++i) {
    Digest child;
    sha1(state, true, i, &child);
    nodes +=
        serialCountNodes(&child, countChildren(&child, branching), branching);
  }
  return nodes;
}
