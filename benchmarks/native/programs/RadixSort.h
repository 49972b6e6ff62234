//===- RadixSort.h - Radix sort ---------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_BENCHMARKS_NATIVE_PROGRAMS_RADIXSORT_H
#define TPAL_BENCHMARKS_NATIVE_PROGRAMS_RADIXSORT_H

#include "Driver.h"

EXTERN_C_BEGIN

enum {
  BlockSize = 16384,
  DigitBits = 8,
  Digits = 1 << DigitBits,
  KeyBits = 32
};

/// A stable sort by one digit.
typedef struct {
  int32_t *from, *to;
  int64_t n, blocks;
  /// A row for each digit, and a column for each block.
  int64_t *counts;
  int shift;
} Pass;

static inline uint32_t digitOf(uint32_t key, int shift) {
  return key >> shift & (Digits - 1);
}

static inline int64_t blockEnd(int64_t block, int64_t n) {
  int64_t fullEnd = (block + 1) * BlockSize;
  return fullEnd < n ? fullEnd : n;
}

static inline void countBlock(Pass pass, int64_t block) {
  int64_t tally[Digits] = {0};
  for (int64_t i = block * BlockSize; i < blockEnd(block, pass.n); ++i)
    ++tally[digitOf(pass.from[i], pass.shift)];
  for (int64_t digit = 0; digit < Digits; ++digit)
    pass.counts[digit * pass.blocks + block] = tally[digit];
}

/// Replaces each count by the sum of those before it, and returns the total.
static inline int64_t scan(int64_t *counts, int64_t n) {
  int64_t before = 0;
  for (int64_t i = 0; i < n; ++i) {
    int64_t count = counts[i];
    counts[i] = before;
    before += count;
  }
  return before;
}

static inline void placeBlock(Pass pass, const int64_t *starts, int64_t block) {
  int64_t places[Digits];
  for (int64_t digit = 0; digit < Digits; ++digit)
    places[digit] = starts[digit] + pass.counts[digit * pass.blocks + block];
  for (int64_t i = block * BlockSize; i < blockEnd(block, pass.n); ++i) {
    int32_t key = pass.from[i];
    pass.to[places[digitOf(key, pass.shift)]++] = key;
  }
}

static inline Pass nextPass(Pass last) {
  Pass next = last;
  next.from = last.to;
  next.to = last.from;
  next.shift += DigitBits;
  return next;
}

/// The result is in `first.from`.
void kernel(Pass first);

EXTERN_C_END

#endif // TPAL_BENCHMARKS_NATIVE_PROGRAMS_RADIXSORT_H
