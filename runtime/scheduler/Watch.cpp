//===- Watch.cpp - Who is awake -------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "scheduler/Watch.h"

#include <algorithm>
#include <utility>

using namespace tpal;

/// A thread that is woken wakes this many more before it looks for work. A
/// wake-up takes about ten times as long to arrive as to send.
static constexpr unsigned kWakeFan = 8;

static constexpr Nanoseconds kLastLookDelay = 200 * kMicrosecond;

/// Each of the sentry's looks takes a CPU from a worker for some 20 us.
static constexpr Nanoseconds kSentryInterval = 2 * kMillisecond;

void SeatSet::cover(unsigned seat) {
  if (seat / kBits >= numWords.load(std::memory_order_relaxed))
    numWords.store(seat / kBits + 1, std::memory_order_relaxed);
}

unsigned SeatSet::count() const {
  unsigned total = 0, size = numWords.load(std::memory_order_relaxed);
  for (unsigned index = 0; index < size; ++index)
    total += __builtin_popcountll(words[index].load(std::memory_order_relaxed));
  return total;
}

std::optional<unsigned> SeatSet::findNth(unsigned rank) const {
  unsigned size = numWords.load(std::memory_order_relaxed);
  for (unsigned index = 0; index < size; ++index) {
    // Acquires the desk in that seat.
    uint64_t word = words[index].load(std::memory_order_acquire);
    if (unsigned members = __builtin_popcountll(word); rank >= members) {
      rank -= members;
      continue;
    }
    for (; rank != 0; --rank)
      word &= word - 1;
    return index * kBits + __builtin_ctzll(word);
  }
  return std::nullopt;
}

bool Watch::startWatching(unsigned seat) {
  unsigned seen = read(watcher);
  return seen == seat ||
         (seen == kNobody && watcher.compare_exchange_strong(
                                 seen, seat, std::memory_order_relaxed));
}

void Watch::resign(unsigned seat) {
  if (read(watcher) == seat)
    watcher.store(kNobody, std::memory_order_relaxed);
}

void Watch::leave(unsigned seat) {
  awake.erase(seat);
  stopWatching(seat);
}

bool Watch::wake(unsigned seat) {
  if (!asleep.erase(seat))
    return false;
  numAsleep.fetch_add(-1, std::memory_order_relaxed);
  // At once, so that nobody wakes a second thread for it.
  startWatching(seat);
  workers.getBell(seat).post();
  return true;
}

bool Watch::wakeOne() {
  // The lowest seats come first, so that small teams stay the same.
  while (std::optional<unsigned> seat = asleep.findNth(0))
    if (wake(*seat))
      return true;
  return false;
}

void Watch::announceDismissal(unsigned seat) { wake(seat); }

void Watch::wakeAllBut(unsigned left, unsigned ownShare) {
  unsigned sleepers = read(numAsleep);
  left = std::max(left, read(spare));
  int seen = owed.load(std::memory_order_relaxed);
  if (sleepers > left && seen <= 0 &&
      owed.compare_exchange_strong(seen, sleepers - left,
                                   std::memory_order_relaxed))
    passOnWakeUps(ownShare);
}

void Watch::passOnWakeUps(unsigned most) {
  for (; most != 0 && owed.load(std::memory_order_relaxed) > 0; --most) {
    int ticket = owed.fetch_add(-1, std::memory_order_relaxed);
    if (ticket <= 0)
      return;
    // Each ticket names another sleeper, so wakers seldom race for one.
    std::optional<unsigned> seat = asleep.findNth(ticket - 1);
    if (!(seat && wake(*seat)) && !wakeOne())
      return owed.store(0, std::memory_order_relaxed);
  }
}

void Watch::park(unsigned seat) {
  resign(seat);
  numAsleep.fetch_add(1, std::memory_order_relaxed);
  sleep(seat, /*asSentry=*/false);
}

void Watch::standAside(unsigned seat) {
  unsigned sleepers = read(numAsleep);
  do {
    if (sleepers >= read(spare))
      return;
  } while (!numAsleep.compare_exchange_strong(sleepers, sleepers + 1,
                                              std::memory_order_relaxed));
  sleep(seat, !hasSentry.exchange(true, std::memory_order_relaxed));
}

void Watch::sleep(unsigned seat, bool asSentry) {
  Semaphore &bell = workers.getBell(seat);
  awake.erase(seat);
  asleep.insert(seat);

  bool hasRung = false, getsUp = workers.isDismissed(seat);
  if (!getsUp && asSentry) {
    for (uint64_t steals = workers.countSteals(); !hasRung && !getsUp;) {
      hasRung = bell.waitFor(kSentryInterval);
      uint64_t before = std::exchange(steals, workers.countSteals());
      getsUp = steals == before;
    }
  } else if (!getsUp) {
    hasRung = bell.waitFor(kLastLookDelay);
    getsUp = !hasRung && !hasWatcher() && workers.needsWatching();
  }
  if (!hasRung) {
    if (getsUp)
      wake(seat);
    bell.wait();
  }

  if (asSentry)
    hasSentry.store(false, std::memory_order_relaxed);
  awake.insert(seat);
  passOnWakeUps(kWakeFan);
}
