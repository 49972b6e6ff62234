//===- Pool.h - The workers of a process ------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_SCHEDULER_POOL_H
#define TPAL_RUNTIME_SCHEDULER_POOL_H

#include "scheduler/Desk.h"
#include "scheduler/Random.h"
#include "scheduler/Watch.h"

#include <deque>
#include <vector>

namespace tpal {

/// The desks of callers, and of the pool's own threads, which have *seats* too.
class Pool final : Watch::Workers {
public:
  /// One thread at a time may call these. They return the new index or seat.
  unsigned add(Desk &desk);
  unsigned addSeat(Desk &desk);
  bool hasFreeSeat() const { return numSeats < kMaxSeats; }

  /// Takes no lock.
  const std::vector<Desk *> &getDesks() const {
    return *desks.load(std::memory_order_acquire);
  }

  /// Picks a desk at random. Needs at least two.
  Desk &pickOtherThan(unsigned index, Random &random) const {
    const std::vector<Desk *> &all = getDesks();
    unsigned other = random.below(all.size() - 1);
    return *all[other + (other >= index)];
  }

  /// Returns the leader of `team`, if so many threads are awake.
  Desk *findLeader(Team team) const {
    std::optional<unsigned> seat =
        watch.getAwake().findNth(team.getFirst() - 1);
    return seat ? seats[*seat] : nullptr;
  }

  /// Has the thread in `seat` return from `Worker::serve`.
  void dismiss(unsigned seat) {
    seats[seat]->setDismissed(true);
    watch.announceDismissal(seat);
  }

  /// The workers that are in a region, if only to wait there. It is a hint.
  unsigned countOccupied() const;

  bool needsWatching() const override;

  Watch watch{*this};

private:
  uint64_t countSteals() const override;
  bool isDismissed(unsigned seat) const override {
    return seats[seat]->isDismissed();
  }
  Semaphore &getBell(unsigned seat) const override { return seats[seat]->bell; }

  /// Every version of the list, since a thief may still hold an old one.
  std::deque<std::vector<Desk *>> versions{1};
  alignas(kCacheLine) Atomic<const std::vector<Desk *> *> desks{&versions[0]};
  unsigned numSeats = 0;
  Desk *seats[kMaxSeats];
};

} // namespace tpal

#endif // TPAL_RUNTIME_SCHEDULER_POOL_H
