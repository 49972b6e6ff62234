//===- Desk.h - What other workers see of one -------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A task runs once. One that is queued belongs to whoever the deque gives it
// to. One that is dealt belongs to whoever claims it: its recipient, its own
// worker at the join, or a thief. Mail is only a hint, which may be lost or
// stale, so dealing needs no handshake, and nobody waits for a recipient that
// is busy or has lost its core.
//
// A thief follows pointers to tasks that it has not won. A task may be newer
// than anything that the thief has seen, so every pointer to one is stored with
// release and loaded with acquire.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_SCHEDULER_DESK_H
#define TPAL_RUNTIME_SCHEDULER_DESK_H

#include "scheduler/BeatFlag.h"
#include "scheduler/Counters.h"
#include "scheduler/Deque.h"
#include "scheduler/Host.h"

namespace tpal {

/// Lasts as long as its pool, so others may look at it at any time.
class Desk {
public:
  Desk(BeatFlag &flag, Host &host) : flag(flag), host(host) {}

  // The owner's side.

  /// Offers `task` to any thief. Returns false if it must wait for its join.
  bool offer(Task &task) {
    prepare(task, /*isDealt=*/false);
    task.state.store(Task::State::Shared, std::memory_order_relaxed);
    bool isShared = queued.push(&task);
    if (!isShared)
      task.state.store(Task::State::Deferred, std::memory_order_relaxed);
    task.position = queued.getLastPosition();
    return isShared;
  }

  /// Offers `task` to `recipient` first, unless too many are dealt already.
  bool deal(Task &task, Desk &recipient) {
    unsigned count = numDealt.load(std::memory_order_relaxed);
    if (count == kMaxDealtTasks)
      return false;
    prepare(task, /*isDealt=*/true);
    task.state.store(Task::State::Dealt, std::memory_order_release);
    recipient.mail.store(&task, std::memory_order_release);
    dealt[count].store(&task, std::memory_order_release);
    numDealt.store(count + 1, std::memory_order_relaxed);
    return true;
  }

  /// For when all the tasks that it has dealt are joined.
  void forgetDealt() { numDealt.store(0, std::memory_order_relaxed); }

  /// Returns a task that must run before `task` is joined, if nobody has stolen
  /// it. Only hand-written forks leave others than `task` itself.
  Task *takeBack(Task &task) {
    Task::State state = task.getState();
    if (state == Task::State::Deferred)
      return &task;
    if (task.wasDealt)
      return state == Task::State::Dealt && task.claim() ? &task : nullptr;
    return state == Task::State::Done ? nullptr : queued.pop(task.position);
  }

  /// Fetches the states of all the dealt tasks at once, and not one per join.
  void prefetchDealt() const {
    findDealt([](const Task &task) {
      prefetch(&task.state);
      return false;
    });
  }

  /// Returns the task that was last dealt to this worker, if it can be claimed.
  Task *takeMail() {
    Task *task = mail.load(std::memory_order_acquire);
    if (!task)
      return nullptr;
    // Its arguments follow it, and can travel while it is claimed.
    for (size_t line = 1; line <= 2; ++line)
      prefetch(reinterpret_cast<char *>(task) + line * kCacheLine);
    // A swap would wait for an earlier store.
    bool isClaimed = task->claim();
    mail.store(nullptr, std::memory_order_relaxed);
    return isClaimed ? task : nullptr;
  }

  /// Says what this worker is running: the innermost region, and the stolen
  /// task if it is not a caller's own work.
  void setRegion(const void *name) {
    region.store(name, std::memory_order_relaxed);
  }
  void setRunning(Task *task) {
    running.store(task, std::memory_order_release);
  }
  Task *getRunning() const { return running.load(std::memory_order_acquire); }

  // Any thread's side.

  /// Takes a dealt task that its recipient has not.
  Task *stealDealt() const {
    return findDealt(
        [](Task &task) { return isUnclaimed(task) && task.claim(); });
  }

  /// These are hints.
  const void *getRegion() const {
    return region.load(std::memory_order_relaxed);
  }
  bool isWorkingFor(const Task &task) const {
    const Task *stolen = getRunning();
    return stolen && stolen->descendsFrom(task);
  }
  bool needsWatching() const {
    return (flag.needsWatching() && getRegion()) || !queued.looksEmpty() ||
           findDealt(isUnclaimed);
  }

  /// A pool thread that is dismissed finishes its task and steals no more. The
  /// steal of a task acquires a dismissal that came before its fork.
  void setDismissed(bool value) { dismissed.store(value); }
  bool isDismissed() const { return dismissed.load(); }

  BeatFlag &flag;
  Host &host;
  /// Promoting into a full deque would add no parallelism that is not there.
  Deque<Task, kMaxQueuedTasks> queued;
  alignas(kCacheLine) Counters counters;
  Semaphore bell;

private:
  static bool isUnclaimed(const Task &task) {
    return task.state.load(std::memory_order_relaxed) == Task::State::Dealt;
  }

  template <typename Predicate>
  Task *findDealt(Predicate matches) const {
    unsigned count = numDealt.load(std::memory_order_relaxed);
    for (unsigned index = 0; index < count; ++index)
      if (Task *task = dealt[index].load(std::memory_order_acquire);
          task && matches(*task))
        return task;
    return nullptr;
  }

  void prepare(Task &task, bool isDealt) {
    task.setParent(getRunning());
    task.region.store(getRegion(), std::memory_order_relaxed);
    task.work = 0;
    task.wasDealt = isDealt;
  }

  alignas(kCacheLine) Atomic<Task *> running{nullptr};
  Atomic<const void *> region{nullptr};
  /// Lets thieves find the tasks whose recipients are slow to come.
  alignas(kCacheLine) Atomic<unsigned> numDealt{0};
  Atomic<Task *> dealt[kMaxDealtTasks] = {};
  /// What an idle worker spins on.
  alignas(kCacheLine) Atomic<Task *> mail{nullptr};
  Atomic<bool> dismissed{false};
};

} // namespace tpal

#endif // TPAL_RUNTIME_SCHEDULER_DESK_H
