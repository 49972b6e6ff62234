//===- Caches.h - The cost of sharing memory --------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Only atomics are followed. Each of the runtime's cache lines has its holders,
// and travels to one writer at a time. Where the program's data lies in a line
// differs from run to run, so its atomics meet only at the same address.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_PLATFORM_SIMULATOR_CACHES_H
#define TPAL_RUNTIME_PLATFORM_SIMULATOR_CACHES_H

#include "Platform.h"
#include "platform/simulator/Costs.h"

#include <bitset>
#include <unordered_map>

namespace tpal::simulator {

/// Room for a pool that is being replaced, a caller and the ping thread.
constexpr unsigned kMaxThreads = kMaxSeats + 2;

constexpr Picoseconds kHit = kNanosecond, kUpdateHit = 5 * kNanosecond;

class Caches {
public:
  explicit Caches(const Costs &costs) : costs(costs) {}

  /// These return the time at which `core` can go on.
  Picoseconds accessOfRuntime(unsigned core, Picoseconds time,
                              const void *address, Access kind);
  Picoseconds updateOfProgram(unsigned core, Picoseconds time,
                              const void *address);

private:
  struct Line {
    /// When it is no longer on its way to some core.
    Picoseconds freeAt = 0;
    /// Whether only one core has it, which may then write at once.
    bool isExclusive = true;
    std::bitset<kMaxThreads> holders;
    /// The last core to ask for it ahead, and when it has it.
    unsigned prefetcher = 0;
    Picoseconds prefetchedAt = 0;
  };
  struct Word {
    Picoseconds freeAt;
    unsigned core;
  };

  const Costs &costs;
  std::unordered_map<uintptr_t, Line> lines;
  std::unordered_map<const void *, Word> words;
};

} // namespace tpal::simulator

#endif // TPAL_RUNTIME_PLATFORM_SIMULATOR_CACHES_H
