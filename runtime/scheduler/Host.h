//===- Host.h - What the scheduler leaves to others -------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_SCHEDULER_HOST_H
#define TPAL_RUNTIME_SCHEDULER_HOST_H

#include "scheduler/Task.h"
#include "tpal/abi.h"

namespace tpal {

/// The thread that a worker schedules for. It knows what tasks are, and the
/// scheduler only when and where they run.
class Host {
public:
  /// The worker is about to start a task that it has stolen.
  virtual void prepareForTask() = 0;

  /// These run a task's code beneath the mark `newest`.
  virtual void runStolen(Task &task, tpal_mark *newest) = 0;
  virtual void runReclaimed(Task &task, tpal_mark *newest) = 0;

  /// A handler has promoted.
  virtual void notePromotion() = 0;

  /// A join must wait. The second is called now and then until the third.
  virtual void beginWait(const Task &task) = 0;
  virtual void continueWait(const Task &task) = 0;
  virtual void endWait() = 0;

  /// Whether what is left of the stack would do for any task.
  virtual bool hasRoomForAnyTask() const = 0;

  /// Another thread, which calls this, has asked for a beat at `time`.
  virtual void noteRequest(Nanoseconds time, bool isRepeated) = 0;

protected:
  ~Host() = default;
};

} // namespace tpal

#endif // TPAL_RUNTIME_SCHEDULER_HOST_H
