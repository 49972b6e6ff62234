//===- Kernels.h - What the peers share -------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The peers are the fork-join benchmarks in serial C, OpenMP and oneTBB. Each
// follows its namesake in ../programs step by step, and the comments are there.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_BENCHMARKS_NATIVE_KERNELS_H
#define TPAL_BENCHMARKS_NATIVE_KERNELS_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  int32_t *left, *right;
  int64_t *values;
} Tree;

typedef struct {
  int64_t count;
  int64_t *weights, *values;
  int64_t best;
} Knapsack;

typedef struct {
  int64_t begin, end;
} Range;

typedef struct {
  uint32_t words[5];
} Digest;

typedef struct {
  int64_t threshold, children;
} Branching;

/// One peer's version of each benchmark.
typedef struct {
  int64_t (*fib)(int64_t n);
  int64_t (*delannoy)(int64_t m, int64_t n);
  int64_t (*treeSum)(const Tree *tree, int32_t node);
  int64_t (*queens)(int64_t n, int64_t row, uint32_t columns, uint32_t rising,
                    uint32_t falling);
  int64_t (*pack)(Knapsack *sack, int64_t item, int64_t room, int64_t value);
  void (*sort)(int32_t *keys, int32_t *scratch, Range range);
  int64_t (*countNodes)(const Digest *state, int64_t children,
                        Branching branching);
} Kernels;

/// Talks to the harness as ../programs/driver.mlir does, until input ends.
/// Returns the exit status.
int drive(const char *program, const Kernels *kernels);

int64_t serialFib(int64_t n);
int64_t serialDelannoy(int64_t m, int64_t n);
int64_t serialTreeSum(const Tree *tree, int32_t node);
int64_t serialQueens(int64_t n, int64_t row, uint32_t columns, uint32_t rising,
                     uint32_t falling);
int64_t serialPack(Knapsack *sack, int64_t item, int64_t room, int64_t value);
void serialMerge(const int32_t *from, Range a, Range b, int32_t *to,
                 int64_t at);
void serialSort(int32_t *keys, int32_t *scratch, Range range);
int64_t serialCountNodes(const Digest *state, int64_t children,
                         Branching branching);

void sha1(const Digest *head, bool hasTail, uint32_t tail, Digest *digest);

static inline int64_t countChildren(const Digest *state, Branching branching) {
  int64_t draw = state->words[4] & 0x7FFFFFFF;
  return draw < branching.threshold ? branching.children : 0;
}

// The parallel peers run the serial code below their cutoff, so it too uses
// atomics for `best`. The load is a plain move, and the update is rare.
static inline void recordPacking(Knapsack *sack, int64_t value) {
  if (value > __atomic_load_n(&sack->best, __ATOMIC_RELAXED))
    __atomic_fetch_max(&sack->best, value, __ATOMIC_RELAXED);
}

static inline bool isPromising(const Knapsack *sack, int64_t item, int64_t room,
                               int64_t value) {
  int64_t deficit = __atomic_load_n(&sack->best, __ATOMIC_RELAXED) - value;
  return room * sack->values[item] >= deficit * sack->weights[item];
}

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

#ifdef __cplusplus
}
#endif

#endif // TPAL_BENCHMARKS_NATIVE_KERNELS_H
