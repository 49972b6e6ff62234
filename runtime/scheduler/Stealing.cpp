//===- Stealing.cpp - What a worker does without work ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "beats/Signal.h"
#include "scheduler/Pool.h"
#include "scheduler/Worker.h"

#include <ctime>

using namespace tpal;

/// Steal attempts between two looks at the clock. A request for a beat waits
/// for the first look, which lets a region that is about to end do so in peace.
static constexpr unsigned kAttemptsPerLook = 16;

/// Idle time after which a worker offers its core to other threads between
/// attempts, and pool threads other than the watcher park.
static constexpr Nanoseconds kSpinTime = 100 * kMicrosecond;

/// Idle time after which even the watcher parks or naps, and a join naps. A
/// longer gap between regions then costs a wake-up, at most about 1% of it.
static constexpr Nanoseconds kWatchTime = 5 * kMillisecond;

/// Beside a longer task, the switches between crowded threads cost little.
static constexpr Nanoseconds kShortTask = kMillisecond;

static void nap() {
  // A tick may cut this short. To sleep on for the rest could take for ever,
  // since each attempt adds the timer's slack.
  timespec time{0, 50 * kMicrosecond};
  clock_nanosleep(CLOCK_MONOTONIC, 0, &time, nullptr);
}

/// Steals a task, from beneath `awaited` if that is given. Returns null once
/// `awaited` is done or this thread is dismissed, or after about `patience`.
Task *Worker::findWork(const Task *awaited, Nanoseconds patience) {
  auto isWanted = [&](const Task *task) {
    return awaited ? task->descendsFrom(*awaited) : !isDismissed();
  };
  std::optional<Nanoseconds> idleSince;
  for (unsigned attempt = 1; awaited ? !awaited->isDone() : !isDismissed();
       ++attempt) {
    Worker &victim = pool.pickOtherThan(index, random);
    if (Task *task = victim.tasks.steal(isWanted))
      return task;
    relax();
    if (attempt % kAttemptsPerLook != 0)
      continue;

    Nanoseconds time = now();
    requestBeat(victim, awaited, time);
    if (!idleSince)
      idleSince = time;
    if (time - *idleSince >= patience)
      break;
    if (time - *idleSince >= kSpinTime || watch.isCrowded())
      yield();
  }
  return nullptr;
}

/// Helps only with the task's descendants: they could have run on this stack
/// serially too, so helping cannot overflow it, and never delays the join.
/// Returns how long it took.
Nanoseconds Worker::waitFor(Task &task) {
  bool hadLatentWork = getFlag().get() != TPAL_FLAG_LOOP_ENTRY;
  getFlag().set(TPAL_FLAG_LOOP_ENTRY);
  if (recorder)
    recorder->openWait(task);
  Nanoseconds start = now();

  Nanoseconds patience = kWatchTime;
  while (!task.isDone()) {
    takeNotice();
    if (Task *descendant = findWork(&task, patience)) {
      runStolen(*descendant);
      patience = kWatchTime;
    } else if (!task.isDone()) {
      nap();
      patience = 0;
    }
  }

  Nanoseconds waited = now() - start;
  credits.exclude(waited);
  if (recorder)
    recorder->close();
  if (hadLatentWork)
    inviteRequests();
  return waited;
}

void Worker::serve() {
  bindToThisThread(/*isOfPool=*/true);
  catchUp(Edition::get());
  while (!isDismissed()) {
    Task *task = findWork(nullptr, kSpinTime);
    if (!task && watch.isOnlyWatcher())
      task = findWork(nullptr, kWatchTime);
    while (!task && !isDismissed() && watch.isOnlyWatcher() &&
           pool.needsWatching()) {
      nap();
      task = findWork(nullptr, 0);
    }
    if (!task) {
      AllSignalsBlocked asleep;
      watch.park(*this, pool);
      continue;
    }
    watch.stopWatching();
    Nanoseconds duration = runStolen(*task);
    watch.startWatching();
    // Tests want every interleaving that they can get.
    if (duration < kShortTask && watch.isCrowded() && !hasTestBeats()) {
      AllSignalsBlocked asleep;
      watch.standAside(*this, pool);
    }
  }
  watch.stopWatching();
  pool.retire(*this);
}
