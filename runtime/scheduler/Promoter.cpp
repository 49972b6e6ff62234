//===- Promoter.cpp - When to promote, and for whom -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "scheduler/Promoter.h"

#include <cmath>
#include <utility>

using namespace tpal;

/// The work that makes one more member of a team worth its while.
#define kWorkPerMember KNOB("GRAIN", 700)

/// A task runs this long before it answers requests. Most that are stolen are
/// shorter, and would only make their own thieves wait.
#define kYouth KNOB("YOUTH", 1000)

/// The most promotions that one request brings.
#define kMaxBatch KNOB("BATCH", 4)

/// Sleepers come too late for a shorter region, unless others follow this soon.
static constexpr Nanoseconds kWorthWaking = 100 * kMicrosecond;

/// A region's caller wakes one more sleeper itself for each so much work.
static constexpr Nanoseconds kWorkPerWakeUp = kMillisecond;
static constexpr Nanoseconds kMaxOwnWakeUps = 4;

/// Beside a task this long the cost is small, whatever it saved.
static constexpr Nanoseconds kLongTask = 10 * kMicrosecond;

void Promoter::keepQuiet(Scope &scope, Nanoseconds until) {
  scope.paidUntil = until - kPace;
  desk.flag.setQuietUntil(until);
}

/// A team's members should end together, and requests would only disturb them.
void Promoter::keepQuietAfterDeal(Scope &scope, Nanoseconds time) {
  keepQuiet(scope, time + (poolSize > 2 ? KNOB("DQ", 5000) : kYouth));
}

void Promoter::startTask(Scope &scope) {
  if (desk.getRunning()->wasDealt)
    keepQuietAfterDeal(scope, scope.start);
  else
    keepQuiet(scope, scope.start + kYouth);
  if (scope.team.getSize() > 1)
    desk.flag.set(TPAL_FLAG_LOOP_ENTRY);
  else
    inviteRequests();
}

void Promoter::plan(Scope &scope, uint64_t iterations) {
  const void *site = std::exchange(scope.unplannedSite, nullptr);
  unsigned wanted = 2;
  Nanoseconds work = 0;
  if (poolSize > 2) {
    work = forecast.begin(site, iterations);
    wanted = std::clamp<Nanoseconds>(work / kWorkPerMember, 2, poolSize);
    if (work >= kWorthWaking || scope.start - lastRegionEnd < kWorthWaking)
      pool.watch.wakeAllBut(
          poolSize - wanted,
          std::min(1 + work / kWorkPerWakeUp, kMaxOwnWakeUps));
  }
  scope.team = Team(std::min(wanted, pool.watch.getAwake().count() + 1), work);
}

void Promoter::endRegion(const Scope &scope) {
  if (!forecast.hasBegun())
    return;
  lastRegionEnd = now();
  forecast.end(scope.getWork(lastRegionEnd));
}

void Promoter::takeRequest(Scope &scope) {
  Nanoseconds time = now();
  if (scope.start == 0) {
    scope.start = time;
    scope.paidUntil = time - kPace;
  }
  if (!scope.credits->available(time, period)) {
    desk.flag.snoozeUntil(scope.credits->getNextEarning(period));
    return inviteRequests();
  }
  if (scope.unplannedSite || scope.team.getSize() > 1)
    return deal(scope, time);

  // Many thieves can take more than one task between two beats.
  Nanoseconds count =
      std::min<Nanoseconds>((time - scope.paidUntil) / kPace,
                            std::min<unsigned>(kMaxBatch, 1 + poolSize / 8));
  if (count <= 0) {
    keepQuiet(scope, scope.paidUntil + kPace);
    return inviteRequests();
  }
  keepQuiet(scope, time + kPace);
  for (; count > 0 && !desk.queued.isFull(); --count) {
    if (!promoteOldest(scope))
      return desk.flag.setExhausted();
  }
  inviteRequests();
}

void Promoter::deal(Scope &scope, Nanoseconds time) {
  keepQuietAfterDeal(scope, time);
  isAnswering = true;
  bool hasMore = false;
  do
    hasMore = promoteOldest(scope);
  while (hasMore && scope.team.getSize() > 1 && !desk.queued.isFull());
  isAnswering = false;
  // The next loop to be entered then deals to the rest of the team.
  if (!hasMore)
    return desk.flag.setExhausted();
  inviteRequests();
}

bool Promoter::promoteOldest(Scope &scope) {
  mayShowLess = true;
  while (tpal_mark *mark = scope.marks.getOldest()) {
    inHandler = true;
    wasShownLess = false;
    group = 0;
    tpal_promotion outcome =
        mark->handler(reinterpret_cast<tpal_worker *>(&desk.flag), mark);
    inHandler = false;
    // A guard that declines a small part may still allow half.
    if (outcome == TPAL_PROMOTED_NOTHING && wasShownLess) {
      mayShowLess = false;
      continue;
    }
    if (outcome != TPAL_PROMOTED_SOME)
      scope.marks.skipOldest();
    if (outcome != TPAL_PROMOTED_NOTHING) {
      desk.counters.promotions.increment();
      desk.host.notePromotion();
      return true;
    }
  }
  return false;
}

uint64_t Promoter::chooseSplit(Scope &scope, uint64_t next, uint64_t end) {
  if (!isAnswering)
    return next;
  // The iteration that is running stays here, and counts.
  uint64_t left = end - next;
  double total = static_cast<double>(left) + 1;
  if (scope.unplannedSite)
    plan(scope, left);
  if (poolSize <= 2 || scope.team.getSize() == 1 || !mayShowLess)
    return next;

  // A loop of few iterations shares the workers out among those.
  group = std::max<unsigned>(scope.team.getGroupSize(),
                             std::lround(scope.team.getSize() / total));
  auto part = std::clamp<uint64_t>(
      static_cast<uint64_t>(total * scope.team.getFractionOfGroup() +
                            KNOB("ROUND", 50) / 100.0),
      1, left - left / 2);
  wasShownLess = part < left / 2;
  return part <= left / 2 ? end - 2 * part : next;
}

bool Promoter::share(Scope &scope, Task &task) {
  task.team = {};
  if (isAnswering && scope.unplannedSite)
    plan(scope, /*iterations=*/1);
  bool isShared = false;
  if (isAnswering && scope.team.getSize() > 1) {
    task.team = scope.team.split(group ? group : scope.team.getSize() / 2);
    Desk *leader = pool.findLeader(task.team);
    isShared = leader && desk.deal(task, *leader);
    scope.hasDealt = true;
    scope.numDealt += isShared;
  }
  if (!isShared && !desk.offer(task))
    return false;
  pool.watch.ensureWatcher();
  return true;
}

void Promoter::noteJoin(Scope &scope, const Task &task, Nanoseconds waited,
                        bool isLast) {
  // A short task's own time proves little: fetching its data from another core
  // can take longer than running it in place would have.
  Nanoseconds saved = task.work - Credits::kStealCost;
  scope.stolenWork += std::max<Nanoseconds>(saved, 0);
  scope.gain += task.work >= kLongTask ? std::max(saved - waited, kLongTask)
                                       : saved - waited;
  if (KNOB("NEUTRAL", 1) && task.work != 0 && waited == 0 && !task.wasDealt &&
      saved < 0)
    scope.gain -= saved;
  if (task.wasDealt && KNOB("REST", 2000) &&
      task.work >= task.team.getSize() * KNOB("REST", 2000) && poolSize > 2) {
    scope.team.rejoin(task.team);
    desk.flag.set(TPAL_FLAG_LOOP_ENTRY);
  }
  if (task.wasDealt && --scope.numDealt == 0)
    desk.forgetDealt();
  if (!isLast)
    return;
  Nanoseconds gain = std::exchange(scope.gain, 0);
  if (gain < 0)
    scope.credits->charge(-gain);
  else
    desk.counters.refunds.increment();
}
