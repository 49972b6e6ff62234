//===- Thief.h - Looking for work -------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_SCHEDULER_THIEF_H
#define TPAL_RUNTIME_SCHEDULER_THIEF_H

#include "scheduler/Pool.h"

namespace tpal {

class Thief {
public:
  /// Idle time after which it offers its core to other threads between
  /// attempts.
  static constexpr Nanoseconds kYieldAfter = 100 * kMicrosecond;

  Thief(Pool &pool, Desk &desk, unsigned index)
      : pool(pool), desk(desk), index(index), random(index) {}

  /// Starts a spell without work. For the time that it `lingers`, it only waits
  /// for mail or for its join.
  void becomeIdle(Nanoseconds start, Nanoseconds lingers) {
    time = idleSince = start;
    stealsFrom = time + lingers;
  }

  /// Returns when it last read the clock.
  Nanoseconds getTime() const { return time; }

  /// Returns any task. Returns null once this thread is dismissed, or has been
  /// idle for `patience`.
  Task *findAny(Nanoseconds patience);

  /// Returns a descendant of `awaited`; or, if it `takesOthers`, any task of
  /// its region. Returns null once the wait for `awaited` is over, or has
  /// lasted for `patience`.
  Task *findHelpful(const Task &awaited, bool takesOthers,
                    Nanoseconds patience);

private:
  template <typename Search>
  Task *look(Search search, Nanoseconds patience);

  Pool &pool;
  Desk &desk;
  const unsigned index;
  Random random;
  Nanoseconds idleSince = 0, stealsFrom = 0;
  Nanoseconds time = 0;
};

} // namespace tpal

#endif // TPAL_RUNTIME_SCHEDULER_THIEF_H
