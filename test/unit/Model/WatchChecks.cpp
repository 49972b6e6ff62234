//===- WatchChecks.cpp - No wake-up is lost -------------------------------===//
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
class ParkAndWake final : public Scenario {
public:
  ParkAndWake(unsigned poolThreads, unsigned spare) : poolThreads(poolThreads) {
    watch.setSpare(spare);
    for (unsigned thread = 0; thread < poolThreads; ++thread)
      watch.startWatching();
  }

  void run(unsigned thread) override { thread == 0 ? call() : serve(); }

  void finish() override {
    expect(watch.countIdle() == 0, "no thread is counted after its end");
  }

  // What `Watch` asks.
  bool isDismissed() const { return dismissed.load(std::memory_order_relaxed); }
  bool needsWatching() const { return !deque.looksEmpty(); }
  uint64_t countSteals() const {
    return steals.load(std::memory_order_relaxed);
  }

private:
  void call() {
    for (unsigned task = 0; task < poolThreads; ++task) {
      deque.push(&tasks[task]);
      watch.ensureWatcher();
    }
    awaitAllTasks(/*started=*/0);
    dismissed.store(true, std::memory_order_relaxed);
    watch.announceDismissals();
  }

  /// `Worker::serve`, which may give up its search at any time; here, at once.
  void serve() {
    // As after a short task of an earlier kernel.
    watch.standAside(*this, *this);
    while (!isDismissed()) {
      if (!deque.steal([](int *) { return true; })) {
        watch.park(*this, *this);
        continue;
      }
      watch.stopWatching();
      steals.fetch_add(1, std::memory_order_relaxed);
      awaitAllTasks(/*started=*/1);
      watch.startWatching();
    }
    watch.stopWatching();
  }

  void awaitAllTasks(unsigned started) {
    std::unique_lock lock(mutex);
    numStarted += started;
    if (numStarted == poolThreads)
      allStarted.notify_all();
    allStarted.wait(lock, [&] { return numStarted == poolThreads; });
  }

  const unsigned poolThreads;
  Watch watch;
  Deque<int, 2> deque;
  std::array<int, 2> tasks{};
  Atomic<bool> dismissed;
  Atomic<uint64_t> steals;

  Mutex mutex;
  ConditionVariable allStarted;
  unsigned numStarted = 0;
};
} // namespace

std::vector<Check> model::getWatchChecks() {
  return {{"one pool thread", 2, 2, create<ParkAndWake, 1, 0>},
          {"one that is spare", 2, 2, create<ParkAndWake, 1, 1>},
          {"two pool threads", 3, 0, create<ParkAndWake, 2, 0>},
          {"one of two spare", 3, std::nullopt, create<ParkAndWake, 2, 1>},
          {"both spare", 3, std::nullopt, create<ParkAndWake, 2, 2>}};
}
