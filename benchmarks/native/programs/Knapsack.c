//===- Knapsack.c - The 0/1 knapsack, in serial C -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Knapsack.h"

#include <stdlib.h>

// The parallel peers run the serial code below their cutoff, so it too uses
// atomics for `best`. The load is a plain move, and the update is rare.
static void recordPacking(Knapsack *sack, int64_t value) {
  if (value > __atomic_load_n(&sack->best, __ATOMIC_RELAXED))
    __atomic_fetch_max(&sack->best, value, __ATOMIC_RELAXED);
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

__attribute__((weak)) int64_t kernel(Knapsack *sack, int64_t room) {
  return serialPack(sack, 0, room, 0);
}

int main(void) {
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
    stopAndReport(start, kernel(&sack, totalWeight / 2));
  }
  free(sack.weights);
  free(sack.values);
}
