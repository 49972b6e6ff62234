//===- Task.h - A forked call, to the scheduler -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_SCHEDULER_TASK_H
#define TPAL_RUNTIME_SCHEDULER_TASK_H

#include "Platform.h"
#include "scheduler/Team.h"

namespace tpal {

/// The worker that forks a task also joins it. Its memory may be reused for
/// another task but never freed, since thieves look at tasks that they have not
/// won.
struct Task {
  enum class State : uint8_t {
    /// In its worker's deque, or running on a thief.
    Shared,
    /// Offered to a named worker. It belongs to whoever changes this state.
    Dealt,
    /// The deque was full, so it waits for the join.
    Deferred,
    /// Taken back by its worker.
    Reclaimed,
    Done,
  };

  /// Acquires the results from the thief's release of `Done`.
  State getState() const { return state.load(std::memory_order_acquire); }
  bool isDone() const { return getState() == State::Done; }

  /// Releases a stolen task's effects to its join. It is then no longer ours.
  void finish() { state.store(State::Done, std::memory_order_release); }

  /// Takes a task that is dealt, and acquires its contents.
  bool claim() {
    State dealt = State::Dealt;
    return state.compare_exchange_strong(dealt, State::Shared,
                                         std::memory_order_acquire);
  }

  void giveBack() { state.store(State::Dealt, std::memory_order_release); }

  void setParent(Task *task) {
    parent.store(task, std::memory_order_release);
    depth.store(task ? task->depth.load(std::memory_order_relaxed) + 1 : 0,
                std::memory_order_relaxed);
  }

  /// Whether this is `ancestor` or was forked beneath it. Safe to ask of a task
  /// that has been reused, though the answer then means nothing.
  bool descendsFrom(const Task &ancestor) const {
    const Task *task = this;
    int64_t steps = int64_t{depth.load(std::memory_order_relaxed)} -
                    ancestor.depth.load(std::memory_order_relaxed);
    for (; task && steps > 0; --steps)
      task = task->parent.load(std::memory_order_acquire);
    return task == &ancestor;
  }

  /// Names the innermost region that it belongs to.
  Atomic<const void *> region{nullptr};
  /// The stolen task under which this one was forked, and the number of those.
  Atomic<Task *> parent{nullptr};
  Atomic<uint32_t> depth{0};
  /// Where it was put in its worker's deque.
  uint32_t position = 0;
  /// If it was stolen: the time that it and its descendants ran, up to the most
  /// that fit.
  uint32_t work = 0;
  Team team;
  Atomic<State> state{State::Done};
  bool wasDealt = false;
};

} // namespace tpal

#endif // TPAL_RUNTIME_SCHEDULER_TASK_H
