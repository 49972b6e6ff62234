//===- Pool.h - The process's workers ---------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_SCHEDULER_POOL_H
#define TPAL_RUNTIME_SCHEDULER_POOL_H

#include "beats/PingThread.h"
#include "platform/linux/Machine.h"
#include "scheduler/Random.h"
#include "scheduler/Watch.h"
#include "tpal/abi.h"

#include <atomic>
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

  PingThread &getPingThread() { return pingThread; }
  Watch &getWatch() { return watch; }

  /// Whether any worker does.
  bool needsWatching() const;
  uint64_t countSteals() const;

  /// Takes back the worker of this thread, which is ending.
  void retire(Worker &worker);

private:
  Pool() = default;
  // These three need the lock.
  Worker &takeWorker();
  void dismissAllBut(size_t count);
  void startThreads(size_t count);

  struct Thread {
    pthread_t handle;
    Worker *worker;
  };

  /// Replaced, never changed, so thieves read it without the lock.
  std::atomic<const std::vector<Worker *> *> workers{nullptr};
  Watch watch;

  /// Guards the rest, and changes to `workers`.
  std::mutex mutex;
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

#endif // TPAL_RUNTIME_SCHEDULER_POOL_H
