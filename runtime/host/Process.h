//===- Process.h - State that the whole process shares ----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_HOST_PROCESS_H
#define TPAL_RUNTIME_HOST_PROCESS_H

#include "platform/Units.h"

#include <atomic>
#include <cstdint>
#include <mutex>

namespace tpal {

/// Holds the lock of the settings, the signal handler, PAPI and the untaken
/// errors. They share one so that `fork` can take it. It nests in the pool's.
class ProcessLock {
public:
  ProcessLock() { mutex.lock(); }
  ~ProcessLock() { mutex.unlock(); }
  ProcessLock(const ProcessLock &) = delete;

  static void beforeFork() { mutex.lock(); }
  static void afterForkInParent() { mutex.unlock(); }
  /// The child's thread is not the owner, so it cannot unlock.
  static void afterForkInChild() { new (&mutex) std::recursive_mutex; }

private:
  static inline std::recursive_mutex mutex;
};

/// A number that changes after anything that workers keep a copy of: settings,
/// the modules' demands, and whether any code has a twin. It publishes them.
class Edition {
public:
  static uint64_t get() { return value.load(std::memory_order_acquire); }
  static void advance() { value.fetch_add(1, std::memory_order_release); }

private:
  /// A new worker has edition 0.
  alignas(kCacheLine) static inline std::atomic<uint64_t> value{1};
};

} // namespace tpal

#endif // TPAL_RUNTIME_HOST_PROCESS_H
