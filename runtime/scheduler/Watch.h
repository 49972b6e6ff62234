//===- Watch.h - Parking and waking the pool's threads ----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A pool thread is busy, *watching* (stealing, and asking for beats) or parked.
// The rule: if some worker needs watching and a thread is parked, another is
// watching. Whoever has come to need watching, or has stopped watching, then
// calls `ensureWatcher`; whoever parks looks once more after it has said so.
//
// `ensureWatcher` is on the path of every promotion and has no fence, so it can
// miss a thread that is parking at that instant, which in turn misses it. A
// parked thread therefore takes its last look after a delay; see Sync.h. No
// result depends on any of this: a task that nobody steals is run by its
// parent.
//
// With more threads than CPUs, the spare ones only delay short tasks. So a
// thread that has run one parks at once if too many are awake. The first to do
// so is the *sentry*, and while there is one, no thread is woken that would
// have no CPU. The sentry goes back to watching when tasks stop being stolen:
// they have become long, or are blocked, or the kernel has ended.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_SCHEDULER_WATCH_H
#define TPAL_RUNTIME_SCHEDULER_WATCH_H

#include "platform/linux/Machine.h"
#include "platform/linux/Sync.h"

#include <algorithm>

namespace tpal {

class Watch {
public:
  /// Sets the number of workers beyond one per CPU.
  void setSpare(unsigned count) {
    spare.store(count, std::memory_order_relaxed);
  }

  /// Whether more workers are awake than there are CPUs.
  bool isCrowded() const { return read(parked) < read(spare); }

  unsigned countIdle() const { return read(watching) + countWakeable(); }

  /// False if waking a thread would help.
  bool hasWatcher() const {
    // `parked` rarely changes, so it is usually in the reader's cache.
    return countWakeable() == 0 || read(watching) != 0;
  }

  void ensureWatcher() {
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if (!hasWatcher())
      wakeOne();
  }

  /// Makes every parked thread ask again whether it is dismissed.
  void announceDismissals() {
    std::lock_guard lock(mutex);
    wakeUp.notify_all();
  }

  // For pool threads.

  bool isOnlyWatcher() const { return read(watching) == 1; }
  void startWatching() { add(watching, 1); }
  void stopWatching() {
    add(watching, -1);
    ensureWatcher();
  }

  /// Sleeps until this thread is needed to watch again, or is dismissed. `self`
  /// has `isDismissed`; `workers` has `needsWatching` and `countSteals`.
  template <typename Self, typename Workers>
  void park(const Self &self, const Workers &workers) {
    std::unique_lock lock(mutex);
    sleep(lock, self, workers, /*asSentry=*/false);
  }

  /// Parks this thread, perhaps as the sentry, if the pool is crowded.
  template <typename Self, typename Workers>
  void standAside(const Self &self, const Workers &workers) {
    std::unique_lock lock(mutex);
    if (isCrowded())
      sleep(lock, self, workers, /*asSentry=*/read(sentries) == 0);
  }

private:
  // The counts publish nothing.
  static unsigned read(const Atomic<unsigned> &count) {
    return count.load(std::memory_order_relaxed);
  }
  static void add(Atomic<unsigned> &count, int amount) {
    count.fetch_add(amount, std::memory_order_relaxed);
  }

  unsigned countWakeable() const {
    unsigned asleep = read(parked);
    return read(sentries) ? asleep - std::min(asleep, read(spare)) : asleep;
  }

  [[gnu::noinline]] void wakeOne() {
    {
      std::lock_guard lock(mutex);
      if (hasWatcher())
        return;
      // Counted as watching at once, so that nobody wakes a second one.
      add(parked, -1);
      add(watching, 1);
      ++wakeUps;
    }
    wakeUp.notify_one();
  }

  template <typename Self, typename Workers>
  void sleep(std::unique_lock<Mutex> &lock, const Self &self,
             const Workers &workers, bool asSentry) {
    constexpr std::chrono::microseconds kLastLookDelay(200);
    // Each look takes a CPU from a worker for some 20 microseconds.
    constexpr std::chrono::milliseconds kSentryInterval(2);
    add(parked, 1);
    add(watching, -1);
    auto isWoken = [&] { return wakeUps != 0 || self.isDismissed(); };
    if (asSentry) {
      add(sentries, 1);
      uint64_t steals;
      do
        steals = workers.countSteals();
      while (!wakeUp.wait_for(lock, kSentryInterval, isWoken) &&
             workers.countSteals() != steals);
      add(sentries, -1);
    } else if (!wakeUp.wait_for(lock, kLastLookDelay, isWoken) &&
               (hasWatcher() || !workers.needsWatching())) {
      wakeUp.wait(lock, isWoken);
    }

    if (wakeUps != 0) {
      --wakeUps;
    } else {
      add(parked, -1);
      add(watching, 1);
    }
  }

  Atomic<unsigned> spare{0};
  /// At most one.
  Atomic<unsigned> sentries{0};
  Atomic<unsigned> parked{0};
  alignas(kCacheLine) Atomic<unsigned> watching{0};

  /// Guards the rest, and changes to `sentries` and `parked`.
  alignas(kCacheLine) Mutex mutex;
  ConditionVariable wakeUp;
  /// Wake-ups that no parked thread has taken yet.
  unsigned wakeUps = 0;
};

} // namespace tpal

#endif // TPAL_RUNTIME_SCHEDULER_WATCH_H
