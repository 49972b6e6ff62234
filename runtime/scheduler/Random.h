//===- Random.h - A small random number generator ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_SCHEDULER_RANDOM_H
#define TPAL_RUNTIME_SCHEDULER_RANDOM_H

#include <cstdint>

namespace tpal {

/// A linear congruential generator with Knuth's MMIX constants.
class Random {
public:
  explicit Random(uint64_t seed) : state(seed) {}

  /// Returns a number in [0, bound).
  uint32_t below(uint32_t bound) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (state >> 32) * bound >> 32;
  }

private:
  uint64_t state;
};

} // namespace tpal

#endif // TPAL_RUNTIME_SCHEDULER_RANDOM_H
