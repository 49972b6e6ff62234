//===- knapsack.cpp - The 0/1 knapsack ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "support/Peer.h"

struct Knapsack {
  int64_t count;
  std::span<int64_t> weights, values;
  int64_t best;
};

static int64_t pack(auto tasks, Knapsack *sack, int64_t item, int64_t room,
                    int64_t value) {
  if (room < 0)
    return 0;
  // Atomic in the serial program too: the load is a move, and the update rare.
  int64_t deficit = __atomic_load_n(&sack->best, __ATOMIC_RELAXED) - value;
  if (item == sack->count) {
    if (deficit < 0)
      __atomic_fetch_max(&sack->best, value, __ATOMIC_RELAXED);
    return value;
  }
  int64_t weight = sack->weights[item], worth = sack->values[item];
  if (room * worth < deficit * weight)
    return 0;
  auto [with, without] = tasks.invoke(
      [=](auto tasks) {
        return pack(tasks, sack, item + 1, room - weight, value + worth);
      },
      [=](auto tasks) { return pack(tasks, sack, item + 1, room, value); });
  return std::max(with, without);
}

int main() {
  int64_t n = readSize(), totalWeight = 0;
  Knapsack sack = {n, allocate<int64_t>(n), allocate<int64_t>(n), 0};
  for (int64_t i = 0; i < n; ++i) {
    totalWeight += sack.weights[i] = 1000 + 20 * i + randomBelow(i, 20);
    sack.values[i] = sack.weights[i] + 100;
  }
  serve([&] {
    sack.best = 0;
    return recurse(
        [&](auto tasks) { return pack(tasks, &sack, 0, totalWeight / 2, 0); });
  });
}
