//===- Milestone.h - What a platform may account for ------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_PLATFORM_MILESTONE_H
#define TPAL_RUNTIME_PLATFORM_MILESTONE_H

#include <cstdint>

namespace tpal {

/// The simulator charges for these, and tells by them what a core is doing.
enum class Milestone : uint8_t {
  /// Of an outermost region. Its start comes with its site.
  RegionStart,
  RegionEnd,
  /// This and the start of a stolen task come with the task.
  Fork,
  TaskStart,
  TaskEnd,
  /// Of a join's wait.
  WaitStart,
  WaitEnd,
};

} // namespace tpal

#endif // TPAL_RUNTIME_PLATFORM_MILESTONE_H
