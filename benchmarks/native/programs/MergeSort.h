//===- MergeSort.h - Merge sort ---------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_BENCHMARKS_NATIVE_PROGRAMS_MERGESORT_H
#define TPAL_BENCHMARKS_NATIVE_PROGRAMS_MERGESORT_H

#include "Driver.h"

EXTERN_C_BEGIN

typedef struct {
  int64_t begin, end;
} Range;

static inline int64_t length(Range range) { return range.end - range.begin; }

static inline int64_t lowerBound(const int32_t *keys, Range range,
                                 int32_t key) {
  while (range.begin < range.end) {
    int64_t middle = (range.begin + range.end) >> 1;
    bool isBelow = keys[middle] < key;
    range.begin = isBelow ? middle + 1 : range.begin;
    range.end = isBelow ? range.end : middle;
  }
  return range.begin;
}

void kernel(int32_t *keys, int32_t *scratch, int64_t n);
void serialMerge(const int32_t *from, Range a, Range b, int32_t *to,
                 int64_t at);
void serialSort(int32_t *keys, int32_t *scratch, Range range);

EXTERN_C_END

#endif // TPAL_BENCHMARKS_NATIVE_PROGRAMS_MERGESORT_H
