//===- Machine.h - CPUs and threads -----------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Linux and the simulator each implement these.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_PLATFORM_MACHINE_H
#define TPAL_RUNTIME_PLATFORM_MACHINE_H

#include <cstddef>
#include <cstdint>
#include <pthread.h>

namespace tpal {

/// Returns how many threads of this process can run at once.
unsigned countUsableCpus();

using ThreadId = pthread_t;
ThreadId getThreadId();

enum class ThreadKind : uint8_t {
  /// It runs the program's code.
  Worker,
  /// It only keeps time, which it does closely, and takes no signal.
  Clock,
};

/// Starts a thread that has `stackSize` bytes for its frames. Returns an errno
/// value.
int startThread(ThreadId &thread, ThreadKind kind, size_t stackSize,
                void (*run)(void *), void *argument);

void joinThread(ThreadId thread);
/// Returns false, at once, if the thread has not ended.
bool tryToJoinThread(ThreadId thread);

} // namespace tpal

#endif // TPAL_RUNTIME_PLATFORM_MACHINE_H
