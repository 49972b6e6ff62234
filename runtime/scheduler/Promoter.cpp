//===- Promoter.cpp - When to promote, and for whom -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "scheduler/Promoter.h"

#include <cmath>
#include <utility>

using namespace tpal;

/// A task runs this long before it answers requests. Most that are stolen are
/// shorter, and would only make their own thieves wait.
static constexpr Nanoseconds kYouth = kMicrosecond;

/// One request may bring one more promotion for each so many workers, who can
/// take them faster than they can ask.
static constexpr unsigned kWorkersPerPromotion = 8, kMaxPromotionsPerBeat = 4;

/// Sleepers come too late for a shorter region, unless others follow this soon.
static constexpr Nanoseconds kWorthWaking = 100 * kMicrosecond;

/// A region's caller wakes one more sleeper itself for each so much work.
static constexpr Nanoseconds kWorkPerWakeUp = kMillisecond;
static constexpr Nanoseconds kMaxOwnWakeUps = 4;

/// A task that lasts this long makes up for several that are too short. In an
/// uneven tree most are, and the few others hold nearly all the work.
static constexpr Nanoseconds kLongSample = 2 * kMicrosecond;
static constexpr int64_t kLossesPerWin = 8;

/// A join that lost also pays for what no clock has seen: the request, the beat
/// and the fork.
static constexpr int64_t kCreditsPerLoss = 2;

/// At most a third of what sharing has gained may be lost again.
static constexpr Nanoseconds kGainPerCredit = 3 * Credits::kStealCost;

/// Beside a task this long the cost is small, whatever it saved.
static constexpr Nanoseconds kLongTask = 10 * kMicrosecond;

void Promoter::keepQuiet(Scope &scope, Nanoseconds until) {
  scope.paidUntil = until - kPace;
  desk.flag.setQuietUntil(until);
}

void Promoter::startTask(Scope &scope, const Task &task) {
  keepQuiet(scope, scope.start + (task.wasDealt ? getDealTime() : kYouth));
  if (scope.team.getSize() > 1)
    desk.flag.set(TPAL_FLAG_LOOP_ENTRY);
  else
    inviteRequests();
}

unsigned Promoter::countWorthwhile(Nanoseconds work) const {
  // Only two leading bits count, so that a small change in the work does not
  // move every member's part out of its cache.
  auto count = static_cast<uint64_t>(work / Credits::kStealCost);
  int dropped = count < 16 ? 0 : 62 - __builtin_clzll(count);
  return std::clamp<uint64_t>(count >> dropped << dropped, 1, poolSize);
}

void Promoter::enlist(Scope &scope, unsigned wanted, Nanoseconds work) {
  unsigned ranks = pool.watch.getAwake().count() + 1;
  ranks -= std::min(scope.team.getFirst(), ranks - 1);
  scope.team.enlist(std::min(wanted, ranks), work);
}

void Promoter::startClock(Scope &scope) {
  Nanoseconds time = now();
  if (scope.start == 0)
    scope.start = time;
  keepQuiet(scope, time + getDealTime());
}

void Promoter::plan(Scope &scope, uint64_t iterations) {
  const void *site = std::exchange(scope.unplannedSite, nullptr);
  Nanoseconds work = 0;
  unsigned wanted = 2;
  // A pair has no choice to make, and reads the clock once its task is dealt.
  if (poolSize > 2) {
    startClock(scope);
    work = forecast.begin(site, iterations);
    wanted = std::max(countWorthwhile(work), 2U);
    if (work >= kWorthWaking || scope.start - lastRegionEnd < kWorthWaking)
      pool.watch.wakeAllBut(
          poolSize - wanted,
          std::min(1 + work / kWorkPerWakeUp, kMaxOwnWakeUps));
  }
  scope.team = Team(poolSize);
  enlist(scope, wanted, work);
}

void Promoter::endRegion(const Scope &scope) {
  if (!forecast.hasBegun())
    return;
  lastRegionEnd = now();
  forecast.end(scope.getWork(lastRegionEnd));
}

/// A recursion may join nothing until it ends, so its losses must be seen
/// sooner.
void Promoter::judgeSample(Scope &scope, Nanoseconds time) {
  bool isDone = scope.sample->isDone();
  if (!isDone && time - scope.sampledAt < kLongSample)
    return;
  if (isDone && scope.sample->work < Credits::kStealCost) {
    scope.credits->charge(scope.numSampled);
    scope.numDoubted += scope.numSampled;
  } else {
    // Only its join can tell whether it has gained, so this earns nothing new.
    int64_t excused =
        std::min(scope.numDoubted, scope.numSampled * kLossesPerWin);
    scope.credits->deposit(excused);
    scope.numDoubted -= excused;
  }
  scope.sample = nullptr;
}

void Promoter::takeRequest(Scope &scope) {
  // A region that has nothing to give away should not pay for a clock.
  bool hasMore = scope.unplannedSite && !scope.credits->isSpent()
                     ? deal(scope)
                     : promoteIfDue(scope, now());
  // Without latent work the next loop to be entered beats, and deals to what is
  // left of the team.
  if (hasMore)
    inviteRequests();
  else
    desk.flag.setExhausted();
}

bool Promoter::promoteIfDue(Scope &scope, Nanoseconds time) {
  if (scope.start == 0) {
    scope.start = time;
    scope.paidUntil = time - kPace;
  }
  if (scope.sample)
    judgeSample(scope, time);
  if (!scope.credits->available(time, period)) {
    desk.flag.snoozeUntil(scope.credits->getNextEarning(period));
    return true;
  }
  if (!scope.unplannedSite && scope.team.getSize() == 1)
    return answer(scope, time);
  keepQuiet(scope, time + getDealTime());
  return deal(scope);
}

bool Promoter::deal(Scope &scope) {
  isDealing = true;
  bool hasMore = true;
  while (hasMore && (scope.unplannedSite || scope.team.getSize() > 1) &&
         !desk.queued.isFull())
    hasMore = promoteOldest(scope);
  isDealing = false;
  if (!scope.unplannedSite && scope.start == 0)
    startClock(scope);
  return hasMore;
}

bool Promoter::answer(Scope &scope, Nanoseconds time) {
  Nanoseconds count = std::min<Nanoseconds>(
      (time - scope.paidUntil) / kPace,
      std::min(1 + poolSize / kWorkersPerPromotion, kMaxPromotionsPerBeat));
  keepQuiet(scope, (count > 0 ? time : scope.paidUntil) + kPace);
  for (; count > 0 && !desk.queued.isFull(); --count)
    if (!promoteOldest(scope))
      return false;
  return true;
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
      // A hand-written handler need not fork.
      scope.unplannedSite = nullptr;
      return true;
    }
  }
  return false;
}

uint64_t Promoter::chooseSplit(Scope &scope, uint64_t next, uint64_t end) {
  if (!isDealing || poolSize <= 2)
    return next;
  uint64_t left = end - next;
  if (scope.unplannedSite)
    plan(scope, left);
  const Team &team = scope.team;
  if (team.getSize() == 1 || !mayShowLess)
    return next;

  // The iteration that is running stays here, and counts. A loop of few
  // iterations shares the workers out among those.
  double total = static_cast<double>(left) + 1;
  group = std::max<unsigned>(team.getGroupSize(),
                             std::lround(team.getSize() / total));
  auto part = static_cast<uint64_t>(
      std::max(std::round(total * team.getFractionOfGroup()), 1.0));
  wasShownLess = part < left / 2;
  return part <= left / 2 ? end - 2 * part : next;
}

bool Promoter::share(Scope &scope, Task &task) {
  task.team = {};
  if (isDealing && scope.unplannedSite)
    plan(scope, /*iterations=*/1);
  Desk *leader = nullptr;
  if (isDealing && scope.team.getSize() > 1) {
    task.team = scope.team.split(group ? group : scope.team.getSize() / 2);
    leader = pool.findLeader(task.team);
  }
  if (leader && desk.deal(task, *leader)) {
    ++scope.numDealt;
  } else if (!desk.offer(task)) {
    return false;
  } else if (scope.sample) {
    ++scope.numSampled;
  } else {
    scope.sample = &task;
    scope.sampledAt = scope.paidUntil;
    scope.numSampled = 1;
  }
  pool.watch.ensureWatcher();
  return true;
}

void Promoter::noteJoin(Scope &scope, const Task &task, Nanoseconds waited,
                        bool isLast) {
  if (scope.sample == &task)
    scope.sample = nullptr;
  if (task.wasDealt && --scope.numDealt == 0)
    desk.forgetDealt();
  scope.team.rejoin(task.team);

  // A short task's own time proves little: fetching its data from another core
  // can take longer than running it in place would have.
  Nanoseconds saved = task.work - Credits::kStealCost;
  scope.stolenWork += std::max<Nanoseconds>(saved, 0);
  scope.gain += task.work >= kLongTask ? std::max(saved - waited, kLongTask)
                                       : saved - waited;
  if (!isLast)
    return;

  // What follows a join, in a merge sort or a run of inner loops, is likely to
  // be about as long as what came before.
  Nanoseconds work = scope.stolenWork -
                     std::exchange(scope.stolenWorkBefore, scope.stolenWork);
  if (unsigned wanted = countWorthwhile(work);
      wanted > 2 && scope.team.hasReserve()) {
    enlist(scope, wanted, work);
    desk.flag.set(TPAL_FLAG_LOOP_ENTRY);
  }

  Nanoseconds gain = std::exchange(scope.gain, 0);
  if (gain < 0)
    return scope.credits->charge(kCreditsPerLoss - gain / Credits::kStealCost);
  scope.credits->deposit(gain / kGainPerCredit);
  desk.counters.refunds.increment();
}
