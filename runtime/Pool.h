//===- Pool.h - The process's workers ---------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A pool thread is busy, *watching* (stealing, and asking for beats) or parked.
// The rule: if some worker needs watching and a thread is parked, another is
// watching. Whoever comes to need watching, or stops watching, calls
// `ensureWatcher`; whoever parks looks once more after it has said so.
//
// `ensureWatcher` is on the path of every promotion and has no fence, so it can
// miss a thread that is parking at that instant, which in turn misses it. A
// parked thread therefore takes its last look after a delay that no store
// buffer outlasts. No result depends on any of this: a task that nobody steals
// is run by its parent.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_POOL_H
#define TPAL_RUNTIME_POOL_H

#include "Machine.h"
#include "Random.h"
#include "tpal/abi.h"

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <vector>

namespace tpal {

class Worker;

class Pool {
public:
  /// Returns the calling thread's worker.
  static Worker &attachCaller();

  /// Adds a module's demands, and a caller's idea of a full stack, to the
  /// pool's. The first call starts the threads.
  void require(const tpal_descriptor &descriptor, size_t callerStack);
  tpal_descriptor getDemands();

  // A module is required before it forks, so the steal of one of its tasks
  // acquires these two.

  /// Returns a number that changes whenever the demands may have.
  uint64_t getEdition() const {
    return edition.load(std::memory_order_relaxed);
  }
  size_t getStackSize() const {
    return stackSize.load(std::memory_order_relaxed);
  }

  /// Returns every worker, past callers included; none before the first region.
  static const std::vector<Worker *> &getAllWorkers();

  /// Picks a worker at random. Needs at least two.
  Worker &pickOtherThan(unsigned index, Random &random) const {
    const std::vector<Worker *> &all = *workers.load(std::memory_order_acquire);
    unsigned other = random.below(all.size() - 1);
    return *all[other + (other >= index)];
  }

  /// Whether there are more workers than CPUs, so that spinning delays work.
  bool isOversubscribed() const { return oversubscribed; }

  unsigned countIdle() const {
    return watching.load(std::memory_order_relaxed) +
           parked.load(std::memory_order_relaxed);
  }

  /// False if waking a thread would help.
  bool hasWatcher() const {
    // `parked` rarely changes, so it is usually in the reader's cache.
    return parked.load(std::memory_order_relaxed) == 0 ||
           watching.load(std::memory_order_relaxed) != 0;
  }
  void ensureWatcher() {
    if (!hasWatcher())
      wakeOne();
  }

  // For pool threads.

  bool isOnlyWatcher() const {
    return watching.load(std::memory_order_relaxed) == 1;
  }
  bool needsWatching() const;
  void startWatching() { watching.fetch_add(1, std::memory_order_relaxed); }
  void stopWatching() {
    watching.fetch_sub(1, std::memory_order_relaxed);
    ensureWatcher();
  }
  /// Sleeps until this thread is needed to watch again.
  void park();

private:
  Pool() = default;
  static Pool &get();

  Worker &addWorker();
  void startThreads();
  void wakeOne();

  /// Replaced, never changed, so thieves read it without the lock.
  std::atomic<const std::vector<Worker *> *> workers{nullptr};
  bool oversubscribed = false;
  std::atomic<uint64_t> edition{0};
  std::atomic<size_t> stackSize{0};
  std::atomic<unsigned> parked{0};
  alignas(kCacheLine) std::atomic<unsigned> watching{0};

  /// Guards the rest, and changes to all of the above but `watching`.
  alignas(kCacheLine) std::mutex mutex;
  std::condition_variable wakeUp;
  /// Wake-ups that no parked thread has taken yet.
  unsigned wakeUps = 0;
  /// Every version of `workers`, since a thief may still hold an old one.
  std::deque<std::vector<Worker *>> versions;
  /// The workers of callers whose threads have ended.
  std::vector<Worker *> retired;
  tpal_descriptor demands{};
  size_t fullStack = kSmallestFullStack;
};

} // namespace tpal

#endif // TPAL_RUNTIME_POOL_H
