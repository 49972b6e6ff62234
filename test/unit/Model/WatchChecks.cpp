//===- WatchChecks.cpp - Parking and waking -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Checker.h"
#include "scheduler/Deque.h"
#include "scheduler/Watch.h"

#include <array>

using namespace tpal;
using namespace tpal::model;

namespace {
/// A caller offers one task for each of the pool's threads. It never takes them
/// back, and each blocks until all have started. So if a thread stays parked
/// while a task is on offer, Relacy reports a deadlock. It does so too if one
/// misses its dismissal.
class ParkAndWake final : public Scenario, Watch::Workers {
public:
  ParkAndWake(unsigned poolThreads, unsigned spare, bool wakesAll)
      : poolThreads(poolThreads), wakesAll(wakesAll) {
    watch.setSpare(spare);
    for (unsigned seat = 0; seat < poolThreads; ++seat)
      watch.addSeat(seat);
  }

  void run(unsigned thread) override {
    thread == 0 ? call() : serve(thread - 1);
  }

  void finish() override {
    expect(watch.getAwake().count() == 0, "no thread is counted after its end");
  }

private:
  bool isDismissed(unsigned) const override { return dismissed.load(); }
  bool needsWatching() const override { return !deque.looksEmpty(); }
  uint64_t countSteals() const override {
    return steals.load(std::memory_order_relaxed);
  }
  Semaphore &getBell(unsigned seat) const override { return bells[seat]; }

  void call() {
    if (wakesAll)
      watch.wakeAllBut(/*left=*/0, /*ownShare=*/1);
    for (unsigned task = 0; task < poolThreads; ++task) {
      deque.push(&tasks[task]);
      watch.ensureWatcher();
    }
    for (unsigned task = 0; task < poolThreads; ++task)
      started.wait();
    for (unsigned task = 0; task < poolThreads; ++task)
      mayEnd.post();
    dismissed.store(true);
    for (unsigned seat = 0; seat < poolThreads; ++seat)
      watch.announceDismissal(seat);
  }

  /// `Worker::serve`, which may give up its search at any time; here, at once.
  void serve(unsigned seat) {
    watch.arrive(seat);
    // As after a short task of an earlier kernel.
    watch.standAside(seat);
    while (!isDismissed(seat)) {
      if (!deque.steal([](int *) { return true; })) {
        watch.startWatching(seat);
        watch.park(seat);
        continue;
      }
      watch.stopWatching(seat);
      steals.fetch_add(1, std::memory_order_relaxed);
      started.post();
      mayEnd.wait();
    }
    watch.leave(seat);
  }

  const unsigned poolThreads;
  const bool wakesAll;
  Watch watch{*this};
  mutable std::array<Semaphore, 2> bells;
  Deque<int, 2> deque;
  std::array<int, 2> tasks{};
  Atomic<bool> dismissed;
  Atomic<uint64_t> steals;
  Semaphore started, mayEnd;
};
} // namespace

std::vector<Check> model::getWatchChecks() {
  return {
      {"one pool thread", 2, 2, create<ParkAndWake, 1, 0, false>},
      {"one that is spare", 2, 1, create<ParkAndWake, 1, 1, false>},
      {"two pool threads", 3, std::nullopt, create<ParkAndWake, 2, 0, false>},
      {"woken as a tree", 3, std::nullopt, create<ParkAndWake, 2, 0, true>},
      {"one of two spare", 3, std::nullopt, create<ParkAndWake, 2, 1, false>},
      {"both spare", 3, std::nullopt, create<ParkAndWake, 2, 2, false>}};
}
