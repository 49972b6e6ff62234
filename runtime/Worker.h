//===- Worker.h - A thread that runs tasks ----------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_WORKER_H
#define TPAL_RUNTIME_WORKER_H

#include "BeatFlag.h"
#include "Credits.h"
#include "Deque.h"
#include "Descriptor.h"
#include "MarkChain.h"
#include "Random.h"
#include "Settings.h"
#include "Task.h"

#include <sys/types.h>
#include <vector>

namespace tpal {

class Pool;

/// A count that one thread adds to and any may read.
class Counter {
public:
  void increment() { value.store(get() + 1, std::memory_order_relaxed); }
  uint64_t get() const { return value.load(std::memory_order_relaxed); }

private:
  std::atomic<uint64_t> value{0};
};

struct Counters {
  Counter beats, promotions, steals, rollforwards;
};

/// What an outermost region or a stolen task runs in. A failure jumps over
/// these, so they must not need a destructor.
struct Scope {
  MarkChain marks;
  Scope *outer = nullptr;
  Call *call = nullptr;
};

/// The scheduler's state for one thread: one of the pool's, or a caller.
/// Workers are never destroyed, so others may look at one at any time.
class Worker {
public:
  Worker(Pool &pool, unsigned index);

  static Worker &from(tpal_worker *worker) {
    return *reinterpret_cast<Worker *>(worker);
  }

  /// The calling thread's worker; null until it enters its first region.
  static Worker *getCurrent() { return current; }
  void bindToThisThread();
  static void unbindThisThread() { current = nullptr; }

  // What generated code calls; see tpal/abi.h.

  void runRegion(tpal_task_fn body, void *closure, Call *call);
  void *allocateClosure(size_t size) {
    return store.allocate(size)->getClosure();
  }
  void fork(tpal_join_record &record, tpal_task_fn body, void *closure);
  void *join(tpal_mark *newest, tpal_join_record &record);
  void beat(tpal_mark *newest);

  /// Whether it has no credit, and a watcher will notice when one falls due.
  bool isWaitingForCredit() const;

  /// Whether every point calls `beat`, which then counts them.
  bool hasTestBeats() const {
    return settings.source == BeatSource::Every ||
           settings.source == BeatSource::Random;
  }

  /// Sets the pool and this worker up for a module.
  void obey(const tpal_descriptor &descriptor) {
    if (!covers(met, descriptor))
      adopt(descriptor);
  }

  /// Gives this worker a new pool thread, which starts with `first`, if any.
  bool startThread(Task *first);

  /// The life of a pool thread.
  [[noreturn]] void serve();

  bool needsWatching() const {
    return flag.needsWatching() || !deque.looksEmpty();
  }

  /// A position in the nesting of scopes and forks, to return to on a failure.
  struct Checkpoint {
    Scope *scope = nullptr;
    size_t numUnjoined = 0;
  };
  Checkpoint getCheckpoint() const { return {scope, unjoined.size()}; }

  /// Joins the tasks forked since `checkpoint`, without starting any, and
  /// leaves the scopes entered since.
  void abandonSince(Checkpoint checkpoint);

  Counters &getCounters() { return counters; }

private:
  tpal_worker *asHandle() { return reinterpret_cast<tpal_worker *>(this); }

  // Worker.cpp: running and joining.
  void leaveScope(Scope *outer);
  void finish(Task &task, tpal_mark *newest);
  void runReclaimed(Task &task, tpal_mark *newest);
  void runStolen(Task &task);
  void unwindIfFailed();

  // Descriptor.cpp: following the modules' demands.
  void adopt(const tpal_descriptor &descriptor);
  void catchUp();
  /// Does not return if the task needs a larger stack: a new thread takes over.
  void prepareFor(Task &task);

  // Stealing.cpp: what a worker does while it has no work.
  Task *findWork(const Task *awaited, Nanoseconds patience);
  void waitFor(Task &task);

  // Heartbeat.cpp: promoting, and asking others to.
  bool promoteOldest();
  void takeDemandBeat(tpal_mark *newest);
  bool isTestBeatDue();
  void requestBeat(Worker &victim, const Task *awaited, Nanoseconds time);

  // Shared with other workers.

  /// First, because generated code finds it at offset 0.
  BeatFlag flag;
  /// Promoting into a full deque would add no parallelism that is not there.
  Deque<Task, TPAL_MAX_DEQUE_CAPACITY> deque;
  /// The stolen task that is running here, or null for a caller's own work.
  alignas(kCacheLine) std::atomic<Task *> running{nullptr};
  std::atomic<pid_t> threadId{0};

  // The owner's alone.

  alignas(kCacheLine) Pool &pool;
  const Settings settings;
  const unsigned index;
  Scope *scope = nullptr;
  Credits credits;

  /// A hand-written handler may itself reach a promotion point.
  bool inHandler = false;
  uint64_t pointsSinceBeat = 0;
  Random random;
  /// The tasks of calls that can fail, oldest first.
  std::vector<Task *> unjoined;
  TaskStore store;
  Counters counters;
  /// The demands that this thread has passed on to the pool.
  tpal_descriptor met{};
  /// The edition of the pool's demands that `deque` and `store` follow.
  uint64_t edition = 0;
  /// For a pool thread: its stack, and the task that it was started for.
  size_t stackSize = 0;
  Task *firstTask = nullptr;

  static inline thread_local Worker *current = nullptr;
};

} // namespace tpal

#endif // TPAL_RUNTIME_WORKER_H
