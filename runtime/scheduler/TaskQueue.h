//===- TaskQueue.h - Fork, steal and join -----------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A task runs once, on whichever thread the deque gives it to. The deque
// publishes it to a thief, and the thief's store of `Done` publishes its
// effects to the join.
//
// A thief follows pointers to tasks that it has not won, which may have ended
// or been reused since. That is harmless, as tasks are never freed. But a task
// may also be newer than anything that the thief has seen, so every pointer to
// one is stored with release and loaded with acquire.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_SCHEDULER_TASKQUEUE_H
#define TPAL_RUNTIME_SCHEDULER_TASKQUEUE_H

#include "scheduler/Deque.h"
#include "scheduler/Task.h"

namespace tpal {

/// The tasks that one worker has forked, and the one that it has stolen.
template <int64_t MaxCapacity>
class TaskQueue : Deque<Task, MaxCapacity> {
  using Base = Deque<Task, MaxCapacity>;

public:
  using Base::configure;
  using Base::isFull;
  using Base::looksEmpty;
  using Base::steal;

  /// Offers `task` to thieves. Returns false if it must wait for its join.
  bool fork(Task &task) {
    task.setParent(running.load(std::memory_order_relaxed));
    task.state.store(Task::State::Shared, std::memory_order_relaxed);
    bool isShared = this->push(&task);
    if (!isShared)
      task.state.store(Task::State::Deferred, std::memory_order_relaxed);
    task.position = this->getLastPosition();
    return isShared;
  }

  /// Returns when `task` is done. Calls `run` on it if nobody has stolen it,
  /// and otherwise `wait`, which may return early.
  template <typename Runner, typename Waiter>
  void join(Task &task, Runner run, Waiter wait) {
    auto reclaim = [&](Task &own) {
      own.state.store(Task::State::Reclaimed, std::memory_order_relaxed);
      run(own);
      own.state.store(Task::State::Done, std::memory_order_relaxed);
    };
    if (task.state.load(std::memory_order_relaxed) == Task::State::Deferred)
      reclaim(task);
    // Only hand-written forks leave newer tasks; they are simply run early.
    while (!task.isDone()) {
      if (Task *own = this->pop(task.position))
        reclaim(*own);
      else
        wait();
    }
  }

  /// Calls `run` for a task that this worker has stolen, and hands it back.
  template <typename Runner>
  void runStolen(Task &task, Runner run) {
    Task *suspended = running.load(std::memory_order_relaxed);
    setRunning(&task);
    run();
    setRunning(suspended);
    // Releases the task's effects to `isDone`. It is no longer ours after this.
    task.state.store(Task::State::Done, std::memory_order_release);
  }

  /// Any thread, as a hint: whether this worker is running part of `task`.
  bool isWorkingFor(const Task &task) const {
    const Task *stolen = running.load(std::memory_order_acquire);
    return stolen && stolen->descendsFrom(task);
  }

private:
  void setRunning(Task *task) {
    running.store(task, std::memory_order_release);
  }

  /// The stolen task that is running here, or null for a caller's own work.
  alignas(kCacheLine) Atomic<Task *> running{nullptr};
};

} // namespace tpal

#endif // TPAL_RUNTIME_SCHEDULER_TASKQUEUE_H
