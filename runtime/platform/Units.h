//===- Units.h - Units of time and of memory --------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_PLATFORM_UNITS_H
#define TPAL_RUNTIME_PLATFORM_UNITS_H

#include <cstddef>
#include <cstdint>

namespace tpal {

using Nanoseconds = int64_t;
constexpr Nanoseconds kMicrosecond = 1000;
constexpr Nanoseconds kMillisecond = 1000 * kMicrosecond;
constexpr Nanoseconds kSecond = 1000 * kMillisecond;

/// Data that different threads write is kept this many bytes apart.
constexpr size_t kCacheLine = 64;

} // namespace tpal

#endif // TPAL_RUNTIME_PLATFORM_UNITS_H
