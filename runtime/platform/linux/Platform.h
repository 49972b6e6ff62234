//===- Platform.h - Time and synchronisation on Linux -----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The scheduler reaches the machine through these names alone. The simulator
// and the model checker each have a header of this name too, and so run the
// same source.
//
// Its protocols are correct under the C++ memory model, given one assumption,
// which keeps a fence off two hot paths: a store reaches every thread within a
// few microseconds. So if one thread writes and then reads with only a compiler
// fence between, and another writes, *waits that long* and then reads, one of
// the two sees the other. No result rests on this. Were it false, a parked
// thread could miss work, or a signal could reach the host's code.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_PLATFORM_LINUX_PLATFORM_H
#define TPAL_RUNTIME_PLATFORM_LINUX_PLATFORM_H

#include "platform/Milestone.h"
#include "platform/Units.h"
#include "tpal/abi.h"

#include <atomic>
#include <chrono>
#include <mutex>
#include <sched.h>
#include <semaphore.h>

namespace tpal {

/// Twice the largest pool, whose threads may be replaced while they run.
constexpr unsigned kMaxSeats = 8192;
constexpr int64_t kMaxQueuedTasks = TPAL_MAX_DEQUE_CAPACITY;
constexpr int64_t kMaxDealtTasks = 64;

template <typename T>
using Atomic = std::atomic<T>;

/// A thread that waits here blocks every signal, which leaves those that are
/// sent to the process to the host's threads.
class Semaphore {
public:
  Semaphore() { sem_init(&semaphore, /*pshared=*/0, /*value=*/0); }
  Semaphore(const Semaphore &) = delete;

  void post() { sem_post(&semaphore); }
  void wait();
  /// Returns false if the time passed first.
  bool waitFor(Nanoseconds time);

private:
  sem_t semaphore;
};

/// Reads a monotonic clock, without a system call. It is never 0.
inline Nanoseconds now() {
  auto time = std::chrono::steady_clock::now().time_since_epoch();
  return std::chrono::nanoseconds(time).count();
}

/// Tells the core that this thread is spinning.
inline void relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

inline void prefetch(const void *address) { __builtin_prefetch(address); }

/// Offers the core to another thread.
inline void yield() { sched_yield(); }

/// Sleeps for a moment.
void nap();

// The scheduler does not use these.

using Mutex = std::mutex;

/// The same clock, for the recorder. The simulator does not charge for this.
inline Nanoseconds getTimestamp() { return now(); }

inline void reach(Milestone, const void * = nullptr) {}

} // namespace tpal

#endif // TPAL_RUNTIME_PLATFORM_LINUX_PLATFORM_H
