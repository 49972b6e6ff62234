//===- Settings.h - The TPAL_* environment variables ------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_SETTINGS_H
#define TPAL_RUNTIME_SETTINGS_H

#include "Clock.h"

#include <cstdint>
#include <optional>

namespace tpal {

enum class BeatSource {
  /// Idle workers ask busy ones.
  Demand,
  Off,
  /// For tests: every Nth promotion point.
  Every,
  /// For tests: points chosen from a seed.
  Random,
};

struct Settings {
  /// The size of the pool, counting one caller.
  unsigned workers = 1;
  BeatSource source = BeatSource::Demand;
  /// The N of `every:N`, or the seed of `random:SEED`.
  uint64_t sourceArgument = 0;
  /// The running time that earns one promotion.
  Nanoseconds period = 30 * kMicrosecond;
  bool printStats = false;
  /// These override the fields of every module's `tpal_descriptor`.
  std::optional<uint32_t> closureBytes, dequeCapacity, dequePolicy, taskPool,
      stackKb;
  /// False if any variable was refused.
  bool valid = true;

  /// Reads the environment on the first call, and reports bad values.
  static const Settings &get();
};

} // namespace tpal

#endif // TPAL_RUNTIME_SETTINGS_H
