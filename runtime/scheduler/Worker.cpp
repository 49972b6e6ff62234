//===- Worker.cpp - The scheduler's state for one thread ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "scheduler/Worker.h"

#include <utility>

using namespace tpal;

/// Idle time after which the pool's threads park, but for the watcher. A
/// shorter serial phase finds them all awake.
static constexpr Nanoseconds kSpinTime = kMillisecond;

/// Idle time after which even the watcher parks or naps, and a join naps. A
/// longer gap between regions then costs a wake-up, at most about 1% of it.
static constexpr Nanoseconds kWatchTime = 5 * kMillisecond;

/// How often a join that waits lets its host have a look.
static constexpr Nanoseconds kRoundOfWait = 100 * kMicrosecond;

/// Beside a longer task, the switches between crowded threads cost little.
static constexpr Nanoseconds kShortTask = kMillisecond;

void Worker::configure(const Options &options) {
  promoter.configure(options.poolSize, options.period);
  desk.queued.configure(options.dequeCapacity, options.offersNewest);
  standsAside = options.standsAside;
}

void Worker::returnTo(Scope &outer) {
  scope = &outer;
  desk.setRegion(outer.region);
  // The outer chain may have latent work that the inner one could not see.
  if (desk.flag.get() == TPAL_FLAG_LOOP_ENTRY)
    promoter.inviteRequests();
}

void Worker::join(Task &task, tpal_mark *newest, bool isLast) {
  Nanoseconds waited = 0;
  // Unless it is fetched already, a dealt task's state is a miss.
  if (task.wasDealt &&
      !std::exchange(scope->hasPrefetched, scope->numDealt > 1))
    desk.prefetchDealt();
  while (!task.isDone()) {
    Task *own = desk.takeBack(task);
    if (!own) {
      waited += waitFor(task);
      continue;
    }
    own->state.store(Task::State::Reclaimed, std::memory_order_relaxed);
    desk.host.runReclaimed(*own, newest);
    own->state.store(Task::State::Done, std::memory_order_relaxed);
  }
  if (desk.flag.isOnDemand())
    promoter.noteJoin(*scope, task, waited, isLast);
}

Nanoseconds Worker::waitFor(const Task &task, bool mayGiveUp) {
  bool hadLatentWork = desk.flag.get() != TPAL_FLAG_LOOP_ENTRY;
  desk.flag.set(TPAL_FLAG_LOOP_ENTRY);
  desk.host.beginWait(task);
  Nanoseconds start = now();
  bool takesOthers = desk.host.hasRoomForAnyTask();
  thief.becomeIdle(start, getLingering(task));

  Nanoseconds patience = kRoundOfWait;
  while (task.getState() == Task::State::Shared) {
    if (Task *other = thief.findHelpful(task, takesOthers, patience)) {
      runStolen(*other);
      patience = kRoundOfWait;
    } else if (task.getState() == Task::State::Shared) {
      desk.host.continueWait(task);
      if (patience < kWatchTime)
        patience += kRoundOfWait;
      else if (mayGiveUp && pool.countOccupied() >= promoter.getPoolSize())
        break;
      else
        nap();
    }
  }

  Nanoseconds waited = thief.getTime() - start;
  scope->waited += waited;
  desk.host.endWait();
  if (hadLatentWork)
    promoter.inviteRequests();
  return waited;
}

Nanoseconds Worker::runStolen(Task &task) {
  desk.host.prepareForTask();
  desk.counters.steals.increment();
  Scope stolen;
  stolen.outer = scope;
  stolen.region = task.region.load(std::memory_order_relaxed);
  stolen.team = task.team;
  stolen.start = now();
  Credits allowance(stolen.start);
  stolen.credits = &allowance;
  Task *suspended = desk.getRunning();
  scope = &stolen;
  desk.setRunning(&task);
  desk.setRegion(stolen.region);
  promoter.startTask(stolen, task);

  desk.host.runStolen(task, stolen.marks.getRoot());

  Nanoseconds end = now();
  thief.becomeIdle(end, getLingering(task));
  task.work = std::clamp<Nanoseconds>(stolen.getWork(end), 1, UINT32_MAX);
  task.finish();

  desk.flag.set(TPAL_FLAG_LOOP_ENTRY);
  scope = stolen.outer;
  desk.setRunning(suspended);
  desk.setRegion(scope ? scope->region : nullptr);
  return end - stolen.start;
}

/// Returns null if it is time to park.
Task *Worker::awaitTask(unsigned seat) {
  Watch &watch = pool.watch;
  Task *task =
      thief.findAny(watch.isCrowded() ? Thief::kYieldAfter : kSpinTime);
  if (task || !watch.startWatching(seat))
    return task;
  task = thief.findAny(kWatchTime);
  while (!task && !desk.isDismissed() && pool.needsWatching()) {
    nap();
    task = thief.findAny(kWatchTime);
  }
  return task;
}

void Worker::serve(unsigned seat) {
  Watch &watch = pool.watch;
  watch.arrive(seat);
  thief.becomeIdle(now(), 0);
  for (bool isFresh = false; !desk.isDismissed();) {
    Task *task = awaitTask(seat);
    if (!task) {
      watch.park(seat);
      thief.becomeIdle(now(), 0);
      isFresh = true;
      continue;
    }
    // Work for a thread that has only just woken suggests that there is more.
    if (std::exchange(isFresh, false) && !task->wasDealt) {
      unsigned size = promoter.getPoolSize();
      watch.wakeAllBut(size - std::min(size, 4 * watch.getAwake().count()), 2);
    }
    watch.stopWatching(seat);
    if (runStolen(*task) < kShortTask && standsAside && watch.isCrowded()) {
      watch.standAside(seat);
      thief.becomeIdle(now(), 0);
    }
  }
  watch.leave(seat);
}
