//===- Task.h - Tasks and their storage -------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_SCHEDULER_TASK_H
#define TPAL_RUNTIME_SCHEDULER_TASK_H

#include "platform/linux/Machine.h"
#include "platform/linux/Sync.h"
#include "tpal/abi.h"

#include <algorithm>
#include <cfenv>
#include <new>

namespace tpal {

struct Call;

/// A forked call. Its closure follows it in memory. The worker that forks a
/// task also joins and frees it.
struct alignas(16) Task {
  enum class State : uint8_t {
    /// In its worker's deque, or running on a thief.
    Shared,
    /// The deque was full, so it waits for the join.
    Deferred,
    /// Taken back by its worker.
    Reclaimed,
    Done,
  };

  static Task *fromClosure(void *closure) {
    return static_cast<Task *>(closure) - 1;
  }
  void *getClosure() { return this + 1; }

  /// Acquires the results and the credits from the thief's release of `Done`.
  bool isDone() const {
    return state.load(std::memory_order_acquire) == State::Done;
  }

  void setParent(Task *task) {
    parent.store(task, std::memory_order_release);
    depth.store(task ? task->depth.load(std::memory_order_relaxed) + 1 : 0,
                std::memory_order_relaxed);
  }

  /// Whether this is `ancestor` or was forked beneath it. Safe to ask of a task
  /// that has been recycled, though the answer then means nothing.
  bool descendsFrom(const Task &ancestor) const {
    const Task *task = this;
    int64_t steps = int64_t{depth.load(std::memory_order_relaxed)} -
                    ancestor.depth.load(std::memory_order_relaxed);
    for (; task && steps > 0; --steps)
      task = task->parent.load(std::memory_order_acquire);
    return task == &ancestor;
  }

  const tpal_site *site = nullptr;
  /// The stolen task under which this one was forked, and the number of those.
  Atomic<Task *> parent{nullptr};
  Atomic<uint32_t> depth{0};
  /// The share that the task starts with, and then what it left unspent.
  uint16_t credits = 0;
  /// How long it ran on a thief, in nanoseconds, up to the most that fit.
  uint16_t stolenFor = 0;
  /// The next older task of the same join record, or the next free task.
  Task *next = nullptr;
  /// Null unless the call can fail.
  Call *call = nullptr;
  /// The rounding mode, and so on, of the thread that forked it.
  femode_t floatModes{};
  /// Where it was put in its worker's deque.
  uint32_t position = 0;
  Atomic<State> state{State::Done};
  uint8_t sizeClass = 0;
  /// The `Recorder`'s: its share of the imagined workers, and its name.
  uint16_t share = 0;
  uint64_t number = 0;
};

/// One worker's spare tasks, in power-of-two sizes. Memory is never returned,
/// because thieves may look at a task that they have not won.
class TaskStore {
public:
  /// Makes `count` tasks, in all, with room for closures of `closureSize`, and
  /// serves every smaller closure from those. Without the memory it does not.
  void reserve(size_t count, size_t closureSize) {
    pooledClass = getSizeClass(closureSize);
    size_t &made = reserved[pooledClass];
    if (count <= made)
      return;
    size_t size = kCacheLine << pooledClass;
    auto *block = static_cast<char *>(operator new(
        (count - made) * size, std::align_val_t{kCacheLine}, std::nothrow));
    for (; block && made < count; ++made, block += size)
      recycle(create(block, pooledClass));
  }

  Task *allocate(size_t closureSize) {
    uint8_t sizeClass = std::max(pooledClass, getSizeClass(closureSize));
    if (Task *task = spare[sizeClass]) {
      spare[sizeClass] = task->next;
      return task;
    }
    return create(operator new(kCacheLine << sizeClass,
                               std::align_val_t{kCacheLine}),
                  sizeClass);
  }

  /// Leaves the closure as it is.
  void recycle(Task *task) {
    task->next = spare[task->sizeClass];
    spare[task->sizeClass] = task;
  }

private:
  static uint8_t getSizeClass(size_t closureSize) {
    uint8_t sizeClass = 0;
    while ((kCacheLine << sizeClass) < sizeof(Task) + closureSize)
      ++sizeClass;
    return sizeClass;
  }

  static Task *create(void *memory, uint8_t sizeClass) {
    auto *task = new (memory) Task;
    task->sizeClass = sizeClass;
    return task;
  }

  static constexpr unsigned kNumClasses = 32;
  uint8_t pooledClass = 0;
  Task *spare[kNumClasses] = {};
  size_t reserved[kNumClasses] = {};
};

} // namespace tpal

#endif // TPAL_RUNTIME_SCHEDULER_TASK_H
