//===- Worker.h - A thread that runs tasks ----------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_SCHEDULER_WORKER_H
#define TPAL_RUNTIME_SCHEDULER_WORKER_H

#include "beats/Pacemaker.h"
#include "host/Settings.h"
#include "platform/linux/Process.h"
#include "recording/Recorder.h"
#include "scheduler/Counters.h"
#include "scheduler/Credits.h"
#include "scheduler/Descriptor.h"
#include "scheduler/MarkChain.h"
#include "scheduler/Random.h"
#include "scheduler/TaskQueue.h"
#include "scheduler/Watch.h"

#include <memory>
#include <vector>

namespace tpal {

class Pool;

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
  void bindToThisThread(bool isOfPool);
  static void unbindThisThread() { current = nullptr; }

  // What generated code calls; see tpal/abi.h.

  void runRegion(const tpal_site &site, void *closure, Call *call);
  void *allocateClosure(size_t size) {
    return store.allocate(size)->getClosure();
  }
  void fork(tpal_join_record &record, const tpal_site &site, void *closure);
  void *join(tpal_mark *newest, tpal_join_record &record);
  void beat(tpal_mark *newest);
  /// Calls what `tpal_notify` has left, if anything.
  void takeNotice();

  /// Whether it has no credit, and a watcher will notice when one falls due.
  bool isWaitingForCredit() const;

  /// Whether every point calls `beat`, which then counts them.
  bool hasTestBeats() const { return isForTests(settings.source); }

  /// Sets the pool and this worker up for a module.
  void obey(const tpal_descriptor &descriptor) {
    if (!covers(met, descriptor) || edition != Edition::get())
      adopt(descriptor);
  }

  /// The life of a pool thread.
  void serve();

  /// A pool thread that is dismissed finishes its task and steals no more. The
  /// steal of a task acquires a dismissal that came before its fork, so no task
  /// runs on a stack that is too small for it.
  void setDismissed(bool value) {
    dismissed.store(value, std::memory_order_relaxed);
  }
  bool isDismissed() const { return dismissed.load(std::memory_order_relaxed); }

  /// For the signal handler, on this worker's thread.
  void takeSignal(bool isTick, void *context);

  /// Makes every worker that is in a kernel look for a failure at its next
  /// point. Safe in a signal handler.
  static void alertAll();

  bool needsWatching() const {
    return (pacemaker.getFlag().needsWatching() &&
            pacemaker.getPlace() != Place::Outside) ||
           !tasks.looksEmpty();
  }

  /// A position in the nesting of scopes and forks, to return to on a failure.
  struct Checkpoint {
    Scope *scope = nullptr;
    size_t numUnjoined = 0;
    Place place = Place::Outside;
    size_t recordedDepth = 0;
  };
  Checkpoint getCheckpoint() const {
    return {scope, unjoined.size(), pacemaker.getPlace(),
            recorder ? recorder->getDepth() : 0};
  }

  /// Joins the tasks forked since `checkpoint`, without starting any, and
  /// leaves the scopes entered since.
  void abandonSince(Checkpoint checkpoint);

  Counters &getCounters() { return counters; }
  /// Null unless there is a trace or a profile.
  const Recorder *getRecorder() const { return recorder.get(); }
  Pacemaker &getPacemaker() { return pacemaker; }

private:
  tpal_worker *asHandle() { return reinterpret_cast<tpal_worker *>(this); }
  BeatFlag &getFlag() { return pacemaker.getFlag(); }

  /// Says that this worker, which is in a kernel, may have latent work. Nothing
  /// else clears the flag, since the last watcher may have parked just before.
  void inviteRequests() {
    getFlag().set(TPAL_FLAG_CLEAR);
    watch.ensureWatcher();
  }

  // Worker.cpp: running and joining.
  void leaveScope(Scope *outer, Place place);
  void finish(Task &task, tpal_mark *newest);
  /// Returns the time that it took.
  Nanoseconds runStolen(Task &task);
  void runInOwnScope(Task &task);
  /// Also unwinds, if the call has failed.
  void takeAlert();
  /// Tells the recorder that the program's code is about to run.
  void resumeRecording();

  // Descriptor.cpp: following the modules' demands, and the settings.
  void adopt(const tpal_descriptor &descriptor);
  void catchUp(uint64_t newEdition);

  // Stealing.cpp: what a worker does while it has no work.
  Task *findWork(const Task *awaited, Nanoseconds patience);
  Nanoseconds waitFor(Task &task);

  // Heartbeat.cpp: promoting, and asking others to.
  bool promoteOldest();
  void promoteOnDemand();
  void takeBeat(tpal_mark *newest);
  void takeRecordedBeat(tpal_mark *newest);
  bool isBeatDue();
  void requestBeat(Worker &victim, const Task *awaited, Nanoseconds time);

  // Shared with other workers.

  /// First, because generated code finds its fields at fixed offsets.
  Pacemaker pacemaker;
  /// Promoting into a full deque would add no parallelism that is not there.
  TaskQueue<TPAL_MAX_DEQUE_CAPACITY> tasks;
  std::atomic<bool> dismissed{false};

  // The owner's alone.

  alignas(kCacheLine) Pool &pool;
  Watch &watch;
  Settings settings;
  unsigned poolSize = 1;
  bool isPoolThread = false;
  const unsigned index;
  Scope *scope = nullptr;
  const std::unique_ptr<Recorder> recorder;
  Credits credits;

  /// A hand-written handler may itself reach a promotion point.
  bool inHandler = false;
  uint64_t pointsSinceBeat = 0;
  /// Under `steal:SEED`, the task that the running beat has forked.
  Task *toHandOver = nullptr;
  Random random{0};
  /// The tasks of calls that can fail, oldest first.
  std::vector<Task *> unjoined;
  TaskStore store;
  Counters counters;
  /// The demands that this thread has passed on to the pool.
  tpal_descriptor met{};
  /// The edition that this worker has caught up with.
  uint64_t edition = 0;

  static inline thread_local Worker *current = nullptr;
};

} // namespace tpal

#endif // TPAL_RUNTIME_SCHEDULER_WORKER_H
