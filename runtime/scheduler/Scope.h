//===- Scope.h - What a region or a stolen task runs in ---------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_SCHEDULER_SCOPE_H
#define TPAL_RUNTIME_SCHEDULER_SCOPE_H

#include "scheduler/Credits.h"
#include "scheduler/MarkChain.h"
#include "scheduler/Task.h"

namespace tpal {

/// A failure jumps over these, so they must not need a destructor.
struct Scope {
  /// The time that it and its stolen descendants have run.
  Nanoseconds getWork(Nanoseconds time) const {
    return time - start - waited + stolenWork;
  }

  MarkChain marks;
  Scope *outer = nullptr;
  /// The innermost region: this scope, or one on another worker's stack.
  const void *region = nullptr;
  Credits *credits = nullptr;

  /// For an outermost region, names its code until its team is chosen.
  const void *unplannedSite = nullptr;
  Team team;
  /// The dealt tasks that are not yet joined, and whether their joins have
  /// begun.
  unsigned numDealt = 0;
  bool hasPrefetched = false;

  /// A region reads no clock before it has work to share, and until then this
  /// is 0.
  Nanoseconds start = 0;
  /// The time up to which its running has paid for promotions.
  Nanoseconds paidUntil = 0;
  Nanoseconds waited = 0, stolenWork = 0;
  /// A task that stands for those which were queued since it was, and when.
  const Task *sample = nullptr;
  Nanoseconds sampledAt = 0;
  int64_t numSampled = 0;
  /// The credits that short samples have cost it.
  int64_t numDoubted = 0;
  /// What the tasks of the join record that is being joined have saved.
  Nanoseconds gain = 0;
  /// `stolenWork`, before that record.
  Nanoseconds stolenWorkBefore = 0;
};

} // namespace tpal

#endif // TPAL_RUNTIME_SCHEDULER_SCOPE_H
