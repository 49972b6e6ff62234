//===- Promoter.h - When to promote, and for whom ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A busy worker promotes for two reasons. It *deals* to its team, at the start
// of a region or task and after a long join. And it answers an idle worker's
// request, as often as its running time has paid for. That is a heartbeat with
// a very short period, and docs/heartbeats.md has its bounds. It is affordable
// because nobody asks unless a core would otherwise be idle, and because
// credits stop both kinds where they lose time.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_SCHEDULER_PROMOTER_H
#define TPAL_RUNTIME_SCHEDULER_PROMOTER_H

#include "scheduler/Forecast.h"
#include "scheduler/Pool.h"
#include "scheduler/Scope.h"

namespace tpal {

class Promoter {
public:
  /// The running time that pays for one promotion.
  static constexpr Nanoseconds kPace = 250;

  Promoter(Pool &pool, Desk &desk) : pool(pool), desk(desk) {}

  /// `poolSize` counts one caller. A `period` earns a credit.
  void configure(unsigned newPoolSize, Nanoseconds newPeriod) {
    poolSize = newPoolSize;
    period = newPeriod;
  }
  unsigned getPoolSize() const { return poolSize; }

  /// A team's members should end within this time of each other, and meanwhile
  /// thieves would only disturb them.
  Nanoseconds getDealTime() const {
    return (poolSize > 2 ? 5 : 2) * kMicrosecond;
  }

  /// Says that this worker may have latent work. Nothing else clears the flag,
  /// since the watcher may have parked just before.
  void inviteRequests() {
    desk.flag.set(TPAL_FLAG_CLEAR);
    pool.watch.ensureWatcher();
  }

  /// Sets a stolen task's flag, and the time of its first promotion.
  void startTask(Scope &scope, const Task &task);
  /// Learns from an outermost region that has beaten.
  void endRegion(const Scope &scope);

  /// Answers a beat on demand. The scope's marks must be linked.
  void takeRequest(Scope &scope);

  /// Promotes once, whatever the policy. Returns false if nothing is latent.
  bool promoteOldest(Scope &scope);

  /// A hand-written handler may itself reach a promotion point, or fail.
  bool isInHandler() const { return inHandler; }
  void abandonHandler() { inHandler = isDealing = false; }

  /// For a loop's handler, which gives away half of what it is shown. Returns
  /// where in [next, end) that should start.
  uint64_t chooseSplit(Scope &scope, uint64_t next, uint64_t end);

  /// Deals or queues a task. Returns false if it must wait for its join.
  bool share(Scope &scope, Task &task);

  /// Settles the account of a task. It `isLast` of its join record.
  void noteJoin(Scope &scope, const Task &task, Nanoseconds waited,
                bool isLast);

private:
  /// Returns the size of the team that `work` is worth.
  unsigned countWorthwhile(Nanoseconds work) const;
  void enlist(Scope &scope, unsigned wanted, Nanoseconds work);
  void startClock(Scope &scope);
  void plan(Scope &scope, uint64_t iterations);
  void judgeSample(Scope &scope, Nanoseconds time);
  // These return false if they have found that nothing more is latent.
  bool promoteIfDue(Scope &scope, Nanoseconds time);
  bool deal(Scope &scope);
  bool answer(Scope &scope, Nanoseconds time);
  void keepQuiet(Scope &scope, Nanoseconds until);

  Pool &pool;
  Desk &desk;
  unsigned poolSize = 1;
  Nanoseconds period = 0;
  Forecast forecast;
  Nanoseconds lastRegionEnd = 0;

  bool inHandler = false;
  bool isDealing = false;
  /// The workers for the part that the handler is making; 0 for half the team.
  unsigned group = 0;
  /// Whether it was shown less than all that is left, and whether it may be.
  bool wasShownLess = false, mayShowLess = true;
};

} // namespace tpal

#endif // TPAL_RUNTIME_SCHEDULER_PROMOTER_H
