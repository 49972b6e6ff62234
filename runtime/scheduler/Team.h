//===- Team.h - The workers that a task may deal to -------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Random stealing takes a microsecond to double the workers in a region, and
// splits unevenly. So a region starts with a *team*, and *deals* a part of its
// work to a named worker with a part of the team, which does the same. The same
// iterations thus reach the same worker in each region, which may have their
// data in its cache.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_SCHEDULER_TEAM_H
#define TPAL_RUNTIME_SCHEDULER_TEAM_H

#include "platform/Units.h"

#include <algorithm>

namespace tpal {

/// Consecutive ranks, of which the task's own worker has the first. A region's
/// caller has rank 0, and the pool's waking threads follow in their order.
class Team {
public:
  Team() = default;
  /// All but the first are in reserve.
  explicit Team(unsigned count) : capacity(count) {}

  /// Calls up `wanted` workers, or all there are, for `work`; 0 if not known.
  void enlist(unsigned wanted, Nanoseconds work) {
    size = std::min<unsigned>(wanted, capacity);
    numGroups = countGroups(size);
    workPerMember =
        work ? std::clamp<Nanoseconds>(work / size, 1, kLong) : kLong;
  }

  unsigned getSize() const { return size; }
  unsigned getFirst() const { return first; }

  /// Returns how many workers should go with the next part of a loop.
  unsigned getGroupSize() const { return size / numGroups; }

  /// Returns the fraction of the work that those should get. Groups start one
  /// after another, and should end together.
  double getFractionOfGroup() const {
    double others = numGroups - 1;
    double meanDelay =
        others * (kHop + kPromotion * (others + 3) / 2) / numGroups;
    double lead = (meanDelay - (kHop + kPromotion)) / workPerMember;
    return (1 + std::clamp(lead, -0.5, 0.5)) * getGroupSize() / size;
  }

  /// Gives up the last `count` workers, but never the first, and the reserve.
  Team split(unsigned count) {
    Team given = *this;
    given.size = std::clamp(count, 1U, size - 1U);
    size -= given.size;
    given.capacity -= size;
    capacity = size;
    given.first = first + size;
    given.numGroups = countGroups(given.size);
    numGroups = numGroups > 2 ? std::min<unsigned>(numGroups - 1, size)
                              : countGroups(size);
    return given;
  }

  /// Takes the workers that were given up last into its reserve.
  void rejoin(const Team &other) {
    if (other.first == first + capacity)
      capacity += other.capacity;
  }
  bool hasReserve() const { return capacity > size; }

private:
  /// The nanoseconds from dealing a task to seeing it done, less its work; and
  /// those to deal one.
  static constexpr double kHop = 700, kPromotion = 70;
  /// Beside this much work those do not matter.
  static constexpr uint16_t kLong = UINT16_MAX;

  /// A hop takes as long as ten promotions, so the tree is wide and flat.
  static unsigned countGroups(unsigned size) {
    constexpr unsigned kMaxFan = 16;
    if (size <= kMaxFan)
      return size;
    unsigned fan = 1;
    while (fan < kMaxFan && fan * fan < size)
      ++fan;
    return fan;
  }

  uint16_t first = 0, size = 1, capacity = 1;
  /// What it is being cut into. The last stays with this task's worker.
  uint16_t numGroups = 1;
  uint16_t workPerMember = kLong;
};

} // namespace tpal

#endif // TPAL_RUNTIME_SCHEDULER_TEAM_H
