//===- Driver.c - Inputs, timing and checksums for the peers --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each function here does what @main does in the MLIR program of its name. The
// kernels are compiled apart and their sizes are read at run time, so clang can
// neither fold a call nor move it out of the timed span.
//
//===----------------------------------------------------------------------===//

#include "Kernels.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/// Reads a number and the one separator after it.
static int64_t readSize(void) {
  int64_t size = 0;
  for (int c = getchar(); '0' <= c && c <= '9'; c = getchar())
    size = 10 * size + (c - '0');
  return size;
}

static void announceReady(void) {
  puts("ready");
  fflush(stdout);
}

static bool awaitRun(void) {
  int request;
  while ((request = getchar()) == '\n')
    fflush(stdout);
  return request != EOF;
}

static int64_t nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000 + now.tv_nsec;
}

static void reportRun(int64_t start, int64_t stop, uint64_t checksum) {
  printf("%" PRId64 " %" PRIu64 "\n", stop - start, checksum);
}

static void stopAndReport(int64_t start, uint64_t checksum) {
  reportRun(start, nanoseconds(), checksum);
}

static int64_t randomBelow(uint64_t key, uint64_t bound) {
  uint64_t multiplier = 0x1E3779B97F4A7C15;
  uint64_t spread = key * multiplier;
  uint64_t mixed = (spread ^ spread >> 32) * multiplier;
  return (mixed >> 32) * bound >> 32;
}

static void *allocate(size_t count, size_t size) {
  void *memory = calloc(count, size);
  if (!memory) {
    perror("calloc");
    exit(1);
  }
  return memory;
}

static void fib(const Kernels *kernels) {
  int64_t n = readSize();
  announceReady();
  while (awaitRun()) {
    int64_t start = nanoseconds();
    stopAndReport(start, kernels->fib(n));
  }
}

static void delannoy(const Kernels *kernels) {
  int64_t m = readSize(), n = readSize();
  announceReady();
  while (awaitRun()) {
    int64_t start = nanoseconds();
    stopAndReport(start, kernels->delannoy(m, n));
  }
}

static int32_t growTree(Tree *tree, int64_t root, int64_t count) {
  if (count == 0)
    return -1;
  int64_t onLeft = randomBelow(root, count);
  tree->left[root] = growTree(tree, root + 1, onLeft);
  tree->right[root] = growTree(tree, root + 1 + onLeft, count - 1 - onLeft);
  tree->values[root] = root + 1;
  return root;
}

static void treeSum(const Kernels *kernels) {
  int64_t n = readSize();
  Tree tree = {allocate(n, sizeof(int32_t)), allocate(n, sizeof(int32_t)),
               allocate(n, sizeof(int64_t))};
  int32_t root = growTree(&tree, 0, n);
  announceReady();
  while (awaitRun()) {
    int64_t start = nanoseconds();
    stopAndReport(start, kernels->treeSum(&tree, root));
  }
  free(tree.left);
  free(tree.right);
  free(tree.values);
}

static void nQueens(const Kernels *kernels) {
  int64_t n = readSize();
  announceReady();
  while (awaitRun()) {
    int64_t start = nanoseconds();
    stopAndReport(start, kernels->queens(n, 0, 0, 0, 0));
  }
}

static void knapsack(const Kernels *kernels) {
  int64_t n = readSize();
  Knapsack sack = {n, allocate(n, sizeof(int64_t)),
                   allocate(n, sizeof(int64_t)), 0};
  int64_t totalWeight = 0;
  for (int64_t i = 0; i < n; ++i) {
    sack.weights[i] = 1000 + 20 * i + randomBelow(i, 20);
    sack.values[i] = sack.weights[i] + 100;
    totalWeight += sack.weights[i];
  }
  announceReady();
  while (awaitRun()) {
    sack.best = 0;
    int64_t start = nanoseconds();
    stopAndReport(start, kernels->pack(&sack, 0, totalWeight / 2, 0));
  }
  free(sack.weights);
  free(sack.values);
}

static void shuffle(int32_t *keys, int32_t *scratch, int64_t n) {
  for (int64_t i = 0; i < n; ++i) {
    keys[i] = randomBelow(i, 1 << 30);
    scratch[i] = -1;
  }
}

static void mergeSort(const Kernels *kernels) {
  int64_t n = readSize();
  int32_t *keys = allocate(n, sizeof(int32_t));
  int32_t *scratch = allocate(n, sizeof(int32_t));
  shuffle(keys, scratch, n);
  announceReady();
  while (awaitRun()) {
    int64_t start = nanoseconds();
    kernels->sort(keys, scratch, (Range){0, n});
    int64_t stop = nanoseconds();
    uint64_t checksum = 0;
    for (int64_t i = 0; i < n; ++i)
      checksum += (uint64_t)(2 * i + 1) * keys[i];
    reportRun(start, stop, checksum);
    shuffle(keys, scratch, n);
  }
  free(keys);
  free(scratch);
}

static void uts(const Kernels *kernels) {
  int64_t rootChildren = readSize(), millionths = readSize();
  Branching branching = {((millionths << 31) + 999999) / 1000000, readSize()};
  Digest seed = {{0, 0, 0, 0, readSize()}}, root;
  sha1(&seed, false, 0, &root);
  announceReady();
  while (awaitRun()) {
    int64_t start = nanoseconds();
    stopAndReport(start, kernels->countNodes(&root, rootChildren, branching));
  }
}

int drive(const char *program, const Kernels *kernels) {
  static const struct {
    const char *name;
    void (*run)(const Kernels *);
  } programs[] = {
      {"fib", fib},         {"delannoy", delannoy}, {"tree_sum", treeSum},
      {"nqueens", nQueens}, {"knapsack", knapsack}, {"mergesort", mergeSort},
      {"uts", uts}};
  for (size_t i = 0; i < sizeof programs / sizeof *programs; ++i) {
    if (strcmp(program, programs[i].name) == 0) {
      programs[i].run(kernels);
      return 0;
    }
  }
  fprintf(stderr, "error: there is no program '%s'\n", program);
  return 2;
}
