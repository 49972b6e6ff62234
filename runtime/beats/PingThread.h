//===- PingThread.h - Beats from a thread of their own ----------*- C++ -*-===//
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

#include "platform/linux/Clock.h"

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <pthread.h>

namespace tpal {

class PingThread {
public:
  /// Starts the thread, or changes its period. Returns an errno value.
  int start(Nanoseconds period);

  /// Ends the thread, if there is one, and waits for that.
  void stop();

  /// For a worker that has just come to want pings.
  void wake();

private:
  void run();

  std::atomic<bool> asleep{false};

  /// Guards the rest.
  std::mutex mutex;
  std::condition_variable changed;
  std::optional<pthread_t> thread;
  Nanoseconds period = 0;
};

} // namespace tpal

#endif // TPAL_RUNTIME_BEATS_PINGTHREAD_H
