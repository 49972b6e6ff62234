//===- Counters.h - What the scheduler has done -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_SCHEDULER_COUNTERS_H
#define TPAL_RUNTIME_SCHEDULER_COUNTERS_H

#include <atomic>
#include <cstdint>

namespace tpal {

/// A count that one thread adds to, and any may read or reset.
class Counter {
public:
  void increment() {
    total.store(total.load(std::memory_order_relaxed) + 1,
                std::memory_order_relaxed);
  }

  uint64_t get() const {
    // Acquires a total that is no smaller than the one that `reset` read.
    uint64_t start = base.load(std::memory_order_acquire);
    return total.load(std::memory_order_relaxed) - start;
  }

  /// Leaves the total alone, which its owner may be about to overwrite.
  void reset() {
    base.store(total.load(std::memory_order_relaxed),
               std::memory_order_release);
  }

private:
  std::atomic<uint64_t> total{0}, base{0};
};

/// One worker's share; docs/runtime.md says what each counts.
struct Counters {
  Counter promotions, steals, refunds;
};

} // namespace tpal

#endif // TPAL_RUNTIME_SCHEDULER_COUNTERS_H
