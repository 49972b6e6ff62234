//===- PingThread.h - The thread that makes periodic beats ------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The thread sleeps for good at a tick that finds no worker to ping. A worker
// says that it wants pings and then reads `asleep`; the thread writes `asleep`
// and then reads what the workers want. All four are sequentially consistent,
// so one of the two sees the other.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_BEATS_PINGTHREAD_H
#define TPAL_RUNTIME_BEATS_PINGTHREAD_H

#include "platform/Machine.h"
#include "scheduler/Pool.h"

#include <optional>

namespace tpal {

class PingThread {
public:
  explicit PingThread(const Pool &pool) : pool(pool) {}

  /// Starts the thread, or changes its period. Returns an errno value.
  int start(Nanoseconds newPeriod);

  /// Ends the thread, if there is one, and waits for that.
  void stop();

  /// For a worker that has just come to want pings.
  void wake() {
    if (asleep && asleep.exchange(false))
      changed.post();
  }

private:
  void run();
  bool doesAnyWorkerWantPings() const;

  const Pool &pool;
  std::atomic<bool> asleep{false};
  /// Zero tells the thread to end.
  std::atomic<Nanoseconds> period{0};
  Semaphore changed;

  /// Guards `thread`.
  Mutex mutex;
  std::optional<ThreadId> thread;
};

} // namespace tpal

#endif // TPAL_RUNTIME_BEATS_PINGTHREAD_H
