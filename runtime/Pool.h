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
// With more threads than CPUs, the spare ones only delay short tasks. So a
// thread that has run one parks at once if too many are awake. The first to do
// so is the *sentry*, and while there is one, no thread is woken that would
// have no CPU. The sentry goes back to watching when tasks stop being stolen:
// they have become long, or are blocked, or the kernel has ended.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_POOL_H
#define TPAL_RUNTIME_POOL_H

#include "Machine.h"
#include "PingThread.h"
#include "Random.h"
#include "tpal/abi.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <vector>

namespace tpal {

class Worker;

class Pool {
public:
  static Pool &get();

  /// Forgets the pool and its workers, which are a parent process's.
  static void abandon();

  /// Returns the calling thread's worker.
  static Worker &attachCaller();

  /// Adds a module's demands, and a caller's idea of a full stack, to the
  /// pool's. Then starts and dismisses threads, until there are as many as the
  /// settings say, with the stacks that the modules need.
  void require(const tpal_descriptor &descriptor, size_t callerStack);
  tpal_descriptor getDemands();

  /// Returns the number of workers that a kernel gets, counting its caller.
  unsigned getSize();

  /// Ends every thread and timer. Returns false, and does not, if a kernel is
  /// running.
  bool shutDown();

  /// Returns every worker, past ones included; none before the first region.
  /// Safe in a signal handler.
  static const std::vector<Worker *> &getAllWorkers();

  /// Picks a worker at random. Needs at least two.
  Worker &pickOtherThan(unsigned index, Random &random) const {
    const std::vector<Worker *> &all = *workers.load(std::memory_order_acquire);
    unsigned other = random.below(all.size() - 1);
    return *all[other + (other >= index)];
  }

  /// Whether more workers are awake than there are CPUs.
  bool isCrowded() const {
    return parked.load(std::memory_order_relaxed) <
           spare.load(std::memory_order_relaxed);
  }

  PingThread &getPingThread() { return pingThread; }

  unsigned countIdle() const {
    return watching.load(std::memory_order_relaxed) + countWakeable();
  }

  /// False if waking a thread would help.
  bool hasWatcher() const {
    // `parked` rarely changes, so it is usually in the reader's cache.
    return countWakeable() == 0 ||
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
  /// Sleeps until this thread is needed to watch again, or is dismissed.
  void park(const Worker &self);

  /// Parks this thread, perhaps as the sentry, if the pool is crowded.
  void standAside(const Worker &self);

  /// Takes back the worker of this thread, which is ending.
  void retire(Worker &worker);

private:
  Pool() = default;
  // These three need the lock.
  Worker &takeWorker();
  void dismissAllBut(size_t count);
  void startThreads(size_t count);

  unsigned countWakeable() const {
    unsigned asleep = parked.load(std::memory_order_relaxed);
    if (!hasSentry.load(std::memory_order_relaxed))
      return asleep;
    return asleep - std::min(asleep, spare.load(std::memory_order_relaxed));
  }

  void wakeOne();

  /// Parks, given the lock.
  void sleep(std::unique_lock<std::mutex> &lock, const Worker &self,
             bool asSentry);

  struct Thread {
    pthread_t handle;
    Worker *worker;
  };

  /// Replaced, never changed, so thieves read it without the lock.
  std::atomic<const std::vector<Worker *> *> workers{nullptr};
  /// The workers beyond one per CPU.
  std::atomic<unsigned> spare{0};
  std::atomic<bool> hasSentry{false};
  std::atomic<unsigned> parked{0};
  alignas(kCacheLine) std::atomic<unsigned> watching{0};

  /// Guards the rest, and changes to all of the above but `watching`.
  alignas(kCacheLine) std::mutex mutex;
  std::condition_variable wakeUp;
  /// Wake-ups that no parked thread has taken yet.
  unsigned wakeUps = 0;
  /// Every version of `workers`, since a thief may still hold an old one.
  std::deque<std::vector<Worker *>> versions;
  /// The workers whose threads have ended.
  std::vector<Worker *> retired;
  /// The threads that serve, and their stack size.
  std::vector<Thread> threads;
  size_t stackSize = 0;
  /// The threads that were dismissed, and have not been joined.
  std::vector<pthread_t> ending;
  /// The usable CPUs when the pool started; 0 until then.
  unsigned numCpus = 0;
  tpal_descriptor demands{};
  size_t fullStack = kSmallestFullStack;

  PingThread pingThread;
};

} // namespace tpal

#endif // TPAL_RUNTIME_POOL_H
