//===- Failure.h - Failed assertions ----------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A failure sets the status of its call. Each of the call's tasks notices at
// its next point or join, waits for the tasks that it has forked, whose work
// may use its frames, and jumps back to where it started. Tasks that have not
// started never do. Code that does not fail pays nothing.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_HOST_FAILURE_H
#define TPAL_RUNTIME_HOST_FAILURE_H

#include "host/Heap.h"
#include "host/Races.h"
#include "tpal/abi.h"

#include <atomic>
#include <memory>
#include <optional>
#include <string>

namespace tpal {

/// One call from the host to a function that can fail.
struct Call {
  /// The message of the first failure.
  std::atomic<const char *> error{nullptr};
  /// Holds that message, if it was put together at run time.
  std::string text;
  Heap *heap = nullptr;
  /// Made when checked code first needs it.
  std::unique_ptr<RaceDetector> races;
  /// Whether it is no call of the host's, but was made by `runShielded`.
  bool isShield = false;
};

inline bool hasFailed(const Call *call) {
  // Keeps this after a store that may have overwritten an interrupt's alert.
  std::atomic_signal_fence(std::memory_order_seq_cst);
  return call && call->error.load(std::memory_order_relaxed);
}

/// What `tpal_notify` has left for this thread to call.
inline thread_local std::atomic<void (*)()> pendingNotice = nullptr;
void callPendingNotice();

/// Whether this thread's flag must stay raised for the sake of `call`.
inline bool isAlerted(const Call *call) {
  return hasFailed(call) || pendingNotice.load(std::memory_order_relaxed);
}

/// What a thread is working for.
struct Assignment {
  Call *call = nullptr;
  /// The thread's part of that call's heap, once it has needed one.
  Heap::Shard *shard = nullptr;
};

inline thread_local Assignment *currentAssignment = nullptr;

/// The call that this thread is working for; null if it cannot fail.
inline Call *getCurrentCall() {
  return currentAssignment ? currentAssignment->call : nullptr;
}

/// Code that foreign threads reach through a pointer has no call, and shares
/// this heap, which is never emptied.
Heap &getHeapOutsideCalls();

inline Heap &getCurrentHeap() {
  return currentAssignment ? *currentAssignment->call->heap
                           : getHeapOutsideCalls();
}

inline Heap::Shard &getCurrentShard() {
  Assignment *assignment = currentAssignment;
  if (!assignment)
    return getHeapOutsideCalls().getShard();
  if (!assignment->shard)
    assignment->shard = &assignment->call->heap->getShard();
  return *assignment->shard;
}

/// Runs `body` for `call`, which may be null, and returns early if that fails.
void runUnlessFailed(Call *call, tpal_task_fn body, tpal_worker *worker,
                     tpal_mark *newest, void *closure);

/// Whether the current call's region is in foreign code, which has called back
/// without starting a call of its own.
bool isCalledBack();

/// Runs `body` so that only its own failure stops it. Another task's must not
/// jump over the foreign frames beneath, which may hold locks.
void runShielded(tpal_task_fn body, void *closure);

/// Must be followed by `unwind`, once `message` is out of scope.
void failCurrentCall(std::string message);

/// Returns from the innermost `runUnlessFailed`, whose call has failed.
[[noreturn]] void unwind();

/// Returns the message of a failure that the host has not taken.
std::optional<std::string> getUntakenError();

/// For the child of a fork, in which nobody could take them.
void forgetErrorsOfOtherThreads();

} // namespace tpal

#endif // TPAL_RUNTIME_HOST_FAILURE_H
