//===- Watch.h - Who is awake -----------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A pool thread is busy, looking for work, or asleep. One of those that look
// may be the *watcher*, which stays up while the others go to sleep. The rule:
// if some worker needs watching and a thread is asleep, there is a watcher.
// Whoever has come to need watching, or has stopped watching, then calls
// `ensureWatcher`; whoever parks looks once more after it has said so. While
// nobody sleeps, a steal writes nothing here.
//
// `ensureWatcher` is on the path of every promotion and has no fence, so it can
// miss a thread that is parking at that instant, which in turn misses it. A
// parked thread therefore takes its last look after a delay; see Platform.h. No
// result depends on any of this: a task that nobody steals is run by its
// parent.
//
// With more threads than CPUs, the spare ones only delay short tasks. So a
// thread that has run one parks at once if too many are awake. The first to do
// so is the *sentry*, and while there is one, no thread is woken that would
// have no CPU. The sentry gets up when tasks stop being stolen: they have
// become long, or are blocked, or the kernel has ended.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_SCHEDULER_WATCH_H
#define TPAL_RUNTIME_SCHEDULER_WATCH_H

#include "Platform.h"

#include <optional>

namespace tpal {

/// A set of the pool's seats, which any thread may change.
class SeatSet {
public:
  void insert(unsigned seat) { words[seat / kBits].fetch_or(getBit(seat)); }

  /// Returns whether it was in the set.
  bool erase(unsigned seat) {
    return words[seat / kBits].fetch_and(~getBit(seat)) & getBit(seat);
  }

  /// These are hints.
  unsigned count() const;
  std::optional<unsigned> findNth(unsigned rank) const;

  /// Makes room for `seat`. One thread at a time may do so.
  void cover(unsigned seat);

private:
  static constexpr unsigned kBits = 64;
  static uint64_t getBit(unsigned seat) { return uint64_t{1} << seat % kBits; }

  alignas(kCacheLine) Atomic<unsigned> numWords{0};
  Atomic<uint64_t> words[(kMaxSeats + kBits - 1) / kBits] = {};
};

class Watch {
public:
  /// What a sleeper asks of the rest of the pool.
  class Workers {
  public:
    virtual bool needsWatching() const = 0;
    virtual uint64_t countSteals() const = 0;
    virtual bool isDismissed(unsigned seat) const = 0;
    /// What the thread in `seat` sleeps on.
    virtual Semaphore &getBell(unsigned seat) const = 0;

  protected:
    ~Workers() = default;
  };

  explicit Watch(const Workers &workers) : workers(workers) {}

  /// Sets the number of workers beyond one per CPU.
  void setSpare(unsigned count) {
    spare.store(count, std::memory_order_relaxed);
  }
  void addSeat(unsigned seat) {
    awake.cover(seat);
    asleep.cover(seat);
  }

  /// Whether more workers are awake than there are CPUs.
  bool isCrowded() const { return read(numAsleep) < read(spare); }
  const SeatSet &getAwake() const { return awake; }

  /// False if waking a thread would help.
  bool hasWatcher() const {
    unsigned sleepers = read(numAsleep);
    return sleepers == 0 || read(watcher) != kNobody ||
           (hasSentry.load(std::memory_order_relaxed) &&
            sleepers <= read(spare));
  }

  void ensureWatcher() {
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if (!hasWatcher())
      wakeOne();
  }

  /// Has sleepers woken until `left` remain, if they would have CPUs. The
  /// caller wakes at most `ownShare` of them, and those wake the rest.
  void wakeAllBut(unsigned left, unsigned ownShare);

  /// Makes a sleeper ask again whether it is dismissed.
  void announceDismissal(unsigned seat);

  // For the pool's threads.

  void arrive(unsigned seat) { awake.insert(seat); }
  void leave(unsigned seat);

  /// Returns whether this thread is the watcher, which it becomes if none is.
  bool startWatching(unsigned seat);

  /// For a thread that has found a task.
  void stopWatching(unsigned seat) {
    resign(seat);
    ensureWatcher();
  }

  /// Sleeps until this thread is needed again, or is dismissed.
  void park(unsigned seat);

  /// Parks this thread, perhaps as the sentry, if the pool is crowded.
  void standAside(unsigned seat);

private:
  static constexpr unsigned kNobody = ~0U;

  // The counts publish nothing.
  static unsigned read(const Atomic<unsigned> &count) {
    return count.load(std::memory_order_relaxed);
  }

  void resign(unsigned seat);
  /// Returns false if nobody is asleep.
  bool wakeOne();
  bool wake(unsigned seat);
  void passOnWakeUps(unsigned most);
  void sleep(unsigned seat, bool asSentry);

  const Workers &workers;

  // These change only when a thread falls asleep or wakes, so every worker has
  // them in its cache.
  alignas(kCacheLine) Atomic<unsigned> watcher{kNobody};
  Atomic<unsigned> numAsleep{0};
  Atomic<unsigned> spare{0};
  Atomic<bool> hasSentry{false};

  /// Wake-ups that are still to be made.
  alignas(kCacheLine) Atomic<int> owed{0};
  /// A thread that has been woken is in neither until it runs. Whoever erases a
  /// sleeper rings its bell.
  SeatSet awake, asleep;
};

} // namespace tpal

#endif // TPAL_RUNTIME_SCHEDULER_WATCH_H
