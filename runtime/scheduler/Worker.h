//===- Worker.h - The scheduler's state for one thread ----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// This directory is the whole of the scheduling policy. Read it upwards:
//
//   Task, Team, Deque, BeatFlag   what workers exchange
//   Desk                          one worker's tasks, as others see them
//   Watch, Pool                   all the desks, and which threads are awake
//   MarkChain, Credits, Scope     the state of a running region or task
//   Forecast, Promoter            what a busy worker gives away, and when
//   Thief                         what an idle one takes
//   Worker                        regions, joins and the life of a pool thread
//
// It reaches the machine only through Platform.h, and the program only through
// `Host` and the handlers of marks.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_SCHEDULER_WORKER_H
#define TPAL_RUNTIME_SCHEDULER_WORKER_H

#include "scheduler/Promoter.h"
#include "scheduler/Thief.h"

namespace tpal {

/// One of the pool's threads, or a caller. Handlers are passed the address of
/// its flag as their `tpal_worker`.
class Worker {
public:
  struct Options {
    /// The workers that a region gets, counting its caller.
    unsigned poolSize = 1;
    /// The time that earns a credit.
    Nanoseconds period = kSecond;
    int64_t dequeCapacity = 1;
    bool offersNewest = false;
    /// Whether it makes way for others in a crowded pool.
    bool standsAside = true;
  };

  /// One thread at a time may make a worker for `pool`.
  Worker(Pool &pool, BeatFlag &flag, Host &host)
      : desk(flag, host), pool(pool), index(pool.add(desk)),
        promoter(pool, desk), thief(pool, desk, index) {}

  unsigned getIndex() const { return index; }
  Desk &getDesk() { return desk; }
  Promoter &getPromoter() { return promoter; }
  Scope *getScope() const { return scope; }

  void configure(const Options &options);

  /// For a new caller.
  void resetCredits() { credits = Credits(now()); }

  /// Whether it has no credit, and a watcher will notice when one falls due.
  bool isWaitingForCredit() const {
    return credits.isSpent() && desk.flag.isSnoozing() &&
           pool.watch.hasWatcher();
  }

  /// Starts a region, whose code `site` names.
  void enter(Scope &region, const void *site) {
    region.outer = scope;
    region.region = &region;
    region.credits = scope ? scope->credits : &credits;
    region.unplannedSite = scope ? nullptr : site;
    scope = &region;
    desk.setRegion(&region);
    // An outermost region finds the pool idle, so it beats on entry unasked. In
    // a run of tiny regions that has used up its credits, it skips that until
    // the watcher has seen the next one fall due.
    if (!region.outer && isWaitingForCredit())
      promoter.inviteRequests();
  }

  /// Leaves the regions that were entered in `outer`, which may be null.
  void leave(Scope *outer) {
    if (outer)
      return returnTo(*outer);
    if (scope->start != 0)
      promoter.endRegion(*scope);
    scope = nullptr;
    desk.setRegion(nullptr);
    desk.flag.set(TPAL_FLAG_LOOP_ENTRY);
  }

  /// Returns false if the task must wait for its join.
  bool fork(Task &task) { return promoter.share(*scope, task); }

  /// Returns when `task` is done. It `isLast` of its join record.
  void join(Task &task, tpal_mark *newest, bool isLast);

  /// Lets a thief run `task` before its join, as `steal:SEED` wants. It goes on
  /// if none comes free, since the others may all be waiting for this worker.
  void handOver(const Task &task) { waitFor(task, /*mayGiveUp=*/true); }

  /// The life of the pool's thread in `seat`, until it is dismissed.
  void serve(unsigned seat);

private:
  void returnTo(Scope &outer);
  /// Helps others until a thief has run `task`, or has given it back. Returns
  /// the time that it took.
  Nanoseconds waitFor(const Task &task, bool mayGiveUp = false);
  Task *awaitTask(unsigned seat);
  /// Returns the time that it took.
  Nanoseconds runStolen(Task &task);
  /// After a dealt task the next region may follow at once.
  Nanoseconds getLingering(const Task &task) const {
    return task.wasDealt ? promoter.getDealTime() : 0;
  }

  Desk desk;

  alignas(kCacheLine) Pool &pool;
  const unsigned index;
  Scope *scope = nullptr;
  Credits credits{now()};
  bool standsAside = true;
  Promoter promoter;
  Thief thief;
};

} // namespace tpal

#endif // TPAL_RUNTIME_SCHEDULER_WORKER_H
