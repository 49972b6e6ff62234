//===- Settings.h - The TPAL_* environment variables ------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_HOST_SETTINGS_H
#define TPAL_RUNTIME_HOST_SETTINGS_H

#include "platform/Units.h"

#include <algorithm>
#include <climits>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tpal {

enum class BeatSource {
  /// Idle workers ask busy ones.
  Demand,
  /// A thread of its own asks every worker, once per period.
  Ping,
  /// Each worker has a POSIX timer.
  Timer,
  /// Each worker has a performance counter that overflows.
  Papi,
  Off,
  /// For tests: every Nth promotion point.
  Every,
  /// For tests: points chosen from a seed.
  Random,
  /// The same, and then waits until another worker has run the new task.
  Steal,
};

inline bool isForTests(BeatSource source) {
  return source == BeatSource::Every || source == BeatSource::Random ||
         source == BeatSource::Steal;
}

struct Settings {
  /// The size of the pool, counting one caller. By default, the usable CPUs.
  std::optional<unsigned> workers;
  /// The most that the default may be.
  unsigned threadLimit = UINT_MAX;
  BeatSource source = BeatSource::Demand;
  /// The N of `every:N`, or the seed of `random:SEED`.
  uint64_t sourceArgument = 0;
  /// The time between ticks, or the time that earns a credit.
  Nanoseconds period = 30 * kMicrosecond;
  /// Unless it is, the period follows the source.
  bool isPeriodChosen = false;
  int signal = 0;
  bool printStats = false;
  /// Absolute, or null. These three never change while there is a pool.
  const char *tracePath = nullptr, *profilePath = nullptr;
  uint32_t recordMb = 256;
  /// These override the fields of every module's `tpal_descriptor`.
  std::optional<uint32_t> closureBytes, dequeCapacity, dequePolicy, taskPool,
      stackKb;
  /// False if any variable was refused.
  bool valid = true;

  unsigned getPoolSize(unsigned numCpus) const {
    return workers.value_or(std::min(numCpus, threadLimit));
  }

  bool isRecording() const { return tracePath || profilePath; }

  /// Under `demand`, a profile beats for workers that it imagines, and by
  /// pings. See Recorder.h.
  bool imaginesWorkers() const {
    return profilePath && source == BeatSource::Demand;
  }

  /// Returns the settings for a worker's pacemaker.
  Settings getPacing() const;

  /// Returns the source as TPAL_HEARTBEAT spells it.
  std::string describeSource() const;

  /// Returns the settings in force. The first call reads the environment, and
  /// reports bad values.
  static Settings get();

  /// Changes the setting of the variable `name`. Returns why not, or nothing.
  static std::string set(std::string_view name, std::string_view value);

  /// Drops the trace and the profile. There must be no thread that records.
  static void stopRecording();
};

} // namespace tpal

#endif // TPAL_RUNTIME_HOST_SETTINGS_H
