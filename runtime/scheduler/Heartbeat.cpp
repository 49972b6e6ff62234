//===- Heartbeat.cpp - Taking beats, and asking for them ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "host/Failure.h"
#include "scheduler/Pool.h"
#include "scheduler/Worker.h"

using namespace tpal;

/// Under `random:SEED`, one point in this many beats.
static constexpr uint32_t kRandomBeatOdds = 16;

void Worker::beat(tpal_mark *newest) {
  if (inHandler)
    return;
  takeAlert();
  if (recorder)
    takeRecordedBeat(newest);
  else if (isBeatDue())
    takeBeat(newest);
  // Lowering the flag may have overwritten an alert.
  takeAlert();
}

void Worker::takeRecordedBeat(tpal_mark *newest) {
  // Reading the clock at every point would cost more than counting it does.
  if (!hasTestBeats())
    recorder->pause();
  else if (settings.profilePath && !recorder->countPoint())
    return;
  if (isBeatDue()) {
    recorder->openBeat();
    takeBeat(newest);
    while (recorder->hasIdleWorkers() && promoteOldest())
      ;
    recorder->close();
  }
  resumeRecording();
}

bool Worker::isBeatDue() {
  if (getFlag().isOnDemand())
    return true;
  if (!hasTestBeats())
    return pacemaker.takeTick();
  if (settings.source != BeatSource::Every)
    return random.below(kRandomBeatOdds) == 0;
  if (++pointsSinceBeat < settings.sourceArgument)
    return false;
  pointsSinceBeat = 0;
  return true;
}

void Worker::takeBeat(tpal_mark *newest) {
  counters.beats.increment();
  scope->marks.link(newest);
  if (getFlag().isOnDemand())
    promoteOnDemand();
  // A profile's graph must not depend on how many thieves there happen to be.
  else if (!tasks.isFull() || settings.profilePath)
    promoteOldest();
  if (Task *task = std::exchange(toHandOver, nullptr))
    waitFor(*task);
}

void Worker::promoteOnDemand() {
  // Each child goes on to feed half of the remaining idle workers.
  unsigned hungry = poolSize > 2 ? watch.countIdle() : 1;
  do {
    if (tasks.isFull() || !credits.available(settings.period)) {
      getFlag().setQuietUntil(credits.getNextEarning(settings.period));
      break;
    }
    // Spent first, so that the child's share comes out of the rest.
    credits.spend();
    if (!promoteOldest()) {
      credits.deposit(1);
      return getFlag().setExhausted();
    }
    hungry /= 2;
  } while (hungry > 0);
  inviteRequests();
}

bool Worker::promoteOldest() {
  while (tpal_mark *mark = scope->marks.getOldest()) {
    inHandler = true;
    tpal_promotion outcome = mark->handler(asHandle(), mark);
    inHandler = false;
    if (outcome != TPAL_PROMOTED_SOME)
      scope->marks.skipOldest();
    if (outcome != TPAL_PROMOTED_NOTHING) {
      counters.promotions.increment();
      if (recorder)
        recorder->notePromotion();
      return true;
    }
  }
  return false;
}

void Worker::requestBeat(Worker &victim, const Task *awaited,
                         Nanoseconds time) {
  auto isRelevant = [&] {
    return !awaited || victim.tasks.isWorkingFor(*awaited);
  };
  // A task that starts just as its call fails can miss the alert.
  if (awaited && hasFailed(awaited->call) && isRelevant())
    victim.getFlag().raise();
  bool overdue = victim.getFlag().request(
      time, [&] { return victim.tasks.looksEmpty() && isRelevant(); });
  if (overdue)
    victim.pacemaker.signal(time);
}

void Worker::takeSignal(bool isTick, void *context) {
  counters.signals.increment();
  if (pacemaker.takeSignal(isTick, context))
    counters.rollforwards.increment();
}

void Worker::alertAll() {
  for (Worker *worker : Pool::getAllWorkers())
    if (worker->pacemaker.getPlace() != Place::Outside)
      worker->getFlag().raise();
}
