//===- TestBeats.h - Beats that count points --------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_BEATS_TESTBEATS_H
#define TPAL_RUNTIME_BEATS_TESTBEATS_H

#include "host/Settings.h"
#include "scheduler/Random.h"

namespace tpal {

class TestBeats {
public:
  TestBeats() = default;
  TestBeats(const Settings &settings, unsigned worker)
      : random(settings.sourceArgument * 8191 + worker) {}

  /// Counts a point, and returns whether it beats.
  bool isDue(const Settings &settings) {
    if (settings.source != BeatSource::Every)
      return random.below(kRandomBeatOdds) == 0;
    if (++pointsSinceBeat < settings.sourceArgument)
      return false;
    pointsSinceBeat = 0;
    return true;
  }

private:
  /// Under `random:SEED`, one point in this many beats.
  static constexpr uint32_t kRandomBeatOdds = 16;

  Random random{0};
  uint64_t pointsSinceBeat = 0;
};

} // namespace tpal

#endif // TPAL_RUNTIME_BEATS_TESTBEATS_H
