//===- Stopwatch.h - The time that a strand takes ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A strand that loses its core for a few milliseconds would be the whole span
// of most programs. The thread's CPU clock leaves that out, but takes a system
// call, so it only corrects long laps. A thread that has blocked of its own
// accord would have on any machine, so such a lap stays as it is.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_RECORDING_STOPWATCH_H
#define TPAL_RUNTIME_RECORDING_STOPWATCH_H

#include "Platform.h"

#include <optional>

namespace tpal {

class Stopwatch {
public:
  /// Only a profile needs `ignoresPreemption`.
  explicit Stopwatch(bool ignoresPreemption);

  bool isRunning() const { return startedAt.has_value(); }
  void start();
  /// Returns the time since `start`; 0 if it is not running.
  Nanoseconds stop();

private:
  struct Sample {
    static Sample take();

    Nanoseconds wall = 0, cpu = 0;
    long numBlocks = 0;
  };

  const bool ignoresPreemption;
  /// What two readings of the clock add to the time between them.
  const Nanoseconds clockCost;
  std::optional<Nanoseconds> startedAt;
  /// From just before the lap.
  Sample sample;
};

} // namespace tpal

#endif // TPAL_RUNTIME_RECORDING_STOPWATCH_H
