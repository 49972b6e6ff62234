//===- Clock.h - Time -------------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_PLATFORM_LINUX_CLOCK_H
#define TPAL_RUNTIME_PLATFORM_LINUX_CLOCK_H

#include "platform/linux/Sync.h"

#include <chrono>
#include <cstdint>

namespace tpal {

using Nanoseconds = int64_t;
constexpr Nanoseconds kMicrosecond = 1000;
constexpr Nanoseconds kMillisecond = 1000 * kMicrosecond;

/// Reads a monotonic clock, without a system call.
inline Nanoseconds now() {
  return std::chrono::nanoseconds(Clock::now().time_since_epoch()).count();
}

} // namespace tpal

#endif // TPAL_RUNTIME_PLATFORM_LINUX_CLOCK_H
