//===- qap.cpp - The quadratic assignment problem -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// It reads the number of plants, their flows and the sites' distances.
//
//===----------------------------------------------------------------------===//

#include "support/Peer.h"

constexpr int64_t kMaxPlants = 32;
using Sites = std::array<uint8_t, kMaxPlants>;

struct Problem {
  int64_t size;
  int32_t flow[kMaxPlants][kMaxPlants], distance[kMaxPlants][kMaxPlants];
  alignas(64) int32_t lowest;
};

/// The cost of `plant` at `site`, with itself and with the plants before it.
static int32_t addedCost(const Problem &problem, const Sites &sites,
                         int64_t plant, int64_t site) {
  int32_t cost = problem.flow[plant][plant] * problem.distance[site][site];
  // The loop is too short to pay for gathers.
#pragma clang loop vectorize(disable)
  for (int64_t other = 0; other < plant; ++other)
    cost += problem.flow[plant][other] * problem.distance[site][sites[other]] +
            problem.flow[other][plant] * problem.distance[sites[other]][site];
  return cost;
}

/// Serial code changes `sites` in place, and restores it. Only a task copies
/// it.
static void assign(auto tasks, Problem *problem, Sites &sites, int64_t plant,
                   int32_t cost) {
  int64_t size = problem->size;
  if (plant == size) {
    __atomic_fetch_min(&problem->lowest, cost, __ATOMIC_RELAXED);
    return;
  }
  auto descend = [=](auto tasks, Sites &chosen) {
    int32_t total = cost + addedCost(*problem, chosen, plant, chosen[plant]);
    if (total < __atomic_load_n(&problem->lowest, __ATOMIC_RELAXED))
      assign(tasks, problem, chosen, plant + 1, total);
  };
  if constexpr (isSerial<decltype(tasks)>) {
    for (int64_t choice = plant; choice < size; ++choice) {
      std::swap(sites[plant], sites[choice]);
      descend(tasks, sites);
    }
    std::rotate(&sites[plant], &sites[plant] + 1, sites.data() + size);
  } else {
    auto task = [&](auto tasks, int64_t offset) {
      Sites chosen = sites;
      uint8_t *free = &chosen[plant];
      std::rotate(free, free + offset, free + offset + 1);
      descend(tasks, chosen);
    };
    tasks.sum(size - plant, task, always);
  }
}

int main() {
  Problem problem = {};
  problem.size = readSize();
  if (problem.size > kMaxPlants)
    return 2;
  for (auto *matrix : {problem.flow, problem.distance})
    for (int64_t row = 0; row < problem.size; ++row)
      std::generate_n(matrix[row], problem.size, readSize);
  serve([&] {
    problem.lowest = INT32_MAX;
    Sites sites = {};
    generate(std::span<uint8_t>(sites), [](int64_t site) { return site; });
    return recurse([&](auto tasks) {
      assign(tasks, &problem, sites, 0, 0);
      return problem.lowest;
    });
  });
}
