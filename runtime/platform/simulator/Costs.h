//===- Costs.h - What things take on the simulated machine ------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_PLATFORM_SIMULATOR_COSTS_H
#define TPAL_RUNTIME_PLATFORM_SIMULATOR_COSTS_H

#include <cstdint>
#include <string>
#include <string_view>

namespace tpal::simulator {

using Picoseconds = int64_t;
constexpr Picoseconds kNanosecond = 1000;

/// docs/simulator.md says what each is.
struct Costs {
  /// Applies a list such as "miss=200,wake=60000". Returns why not, or nothing.
  std::string change(std::string_view list);

  /// What the program's code takes for each nanosecond that it was metered at.
  Picoseconds code = kNanosecond;
  Picoseconds miss = 80 * kNanosecond;
  Picoseconds share = 10 * kNanosecond;
  Picoseconds pause = 20 * kNanosecond;
  Picoseconds yield = 500 * kNanosecond;
  Picoseconds clock = 25 * kNanosecond;
  Picoseconds fork = 30 * kNanosecond;
  Picoseconds cold = 300 * kNanosecond;
  Picoseconds wake = 20'000 * kNanosecond;
  Picoseconds wakeCall = 2'000 * kNanosecond;
  Picoseconds signalSend = 2'000 * kNanosecond;
  Picoseconds signalTake = 4'000 * kNanosecond;
};

} // namespace tpal::simulator

#endif // TPAL_RUNTIME_PLATFORM_SIMULATOR_COSTS_H
