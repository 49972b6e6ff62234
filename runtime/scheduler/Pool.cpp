//===- Pool.cpp - The workers of a process --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "scheduler/Pool.h"

using namespace tpal;

unsigned Pool::add(Desk &desk) {
  std::vector<Desk *> &all = versions.emplace_back(getDesks());
  all.push_back(&desk);
  desks.store(&all, std::memory_order_release);
  return all.size() - 1;
}

unsigned Pool::addSeat(Desk &desk) {
  seats[numSeats] = &desk;
  watch.addSeat(numSeats);
  return numSeats++;
}

unsigned Pool::countOccupied() const {
  const std::vector<Desk *> &all = getDesks();
  return std::count_if(all.begin(), all.end(),
                       [](Desk *desk) { return desk->getRegion(); });
}

bool Pool::needsWatching() const {
  const std::vector<Desk *> &all = getDesks();
  return std::any_of(all.begin(), all.end(),
                     [](Desk *desk) { return desk->needsWatching(); });
}

uint64_t Pool::countSteals() const {
  uint64_t total = 0;
  for (Desk *desk : getDesks())
    total += desk->counters.steals.get();
  return total;
}
