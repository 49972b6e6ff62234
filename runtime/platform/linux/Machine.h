//===- Machine.h - What the host gives us -----------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_PLATFORM_LINUX_MACHINE_H
#define TPAL_RUNTIME_PLATFORM_LINUX_MACHINE_H

#include <cstddef>
#include <optional>
#include <pthread.h>
#include <string>

namespace tpal {

/// Data that different threads write is kept this many bytes apart.
constexpr size_t kCacheLine = 64;

/// Returns the CPUs' worth of time that the process's cgroups allow, rounded
/// up, if they set a limit. /proc and /sys are looked for under `root`.
std::optional<unsigned> readCpuQuota(const std::string &root = "");

/// Returns the smaller of the affinity mask and the cgroup quota.
unsigned countUsableCpus(const std::string &root = "");

constexpr size_t kSmallestFullStack = size_t{8} << 20;

/// Returns a stack size that is no smaller than the calling thread's.
size_t chooseWorkerStackSize();

/// Returns the bytes below the calling frame, less a reserve for the runtime,
/// libraries and signal handlers. On a stack that is not the thread's own, such
/// as a coroutine's, nothing is known and the room is endless.
size_t measureStackRoom();

/// They fault far less often. Only a hint.
void askForHugePages(void *start, size_t size);

/// Starts a thread that has `stackSize` bytes for its frames. Returns an errno
/// value.
int startThread(pthread_t &thread, const char *name, size_t stackSize,
                void *(*run)(void *), void *argument);

/// Tells the core that this thread is spinning.
inline void relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

} // namespace tpal

#endif // TPAL_RUNTIME_PLATFORM_LINUX_MACHINE_H
