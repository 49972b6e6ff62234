//===- Platform.h - Time and synchronisation, simulated ---------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// See ../linux/Platform.h for what these names mean.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_PLATFORM_SIMULATOR_PLATFORM_H
#define TPAL_RUNTIME_PLATFORM_SIMULATOR_PLATFORM_H

#include "platform/Milestone.h"
#include "platform/Units.h"
#include "tpal/abi.h"

#include <atomic>
#include <mutex>
#include <utility>
#include <vector>

namespace tpal {
namespace simulator {

struct Core;

enum class Access : uint8_t { Prefetch, Load, Store, Update };

/// Lets the other cores catch up, and charges for moving the cache line.
void access(const void *address, Access kind);

} // namespace simulator

constexpr unsigned kMaxSeats = 512;
constexpr int64_t kMaxQueuedTasks = TPAL_MAX_DEQUE_CAPACITY;
constexpr int64_t kMaxDealtTasks = 64;

// NOLINTBEGIN(readability-identifier-naming): these are the standard's names.

/// All the cores run on one thread, so these need not be atomic.
template <typename T>
class Atomic {
  using Access = simulator::Access;
  using Order = std::memory_order;
  static constexpr Order kDefault = std::memory_order_seq_cst;

public:
  constexpr Atomic(T initial = {}) : value(initial) {}
  Atomic(const Atomic &) = delete;

  T load(Order = kDefault) const {
    simulator::access(this, Access::Load);
    return value;
  }
  void store(T desired, Order order = kDefault) {
    simulator::access(this, order == kDefault ? Access::Update : Access::Store);
    value = desired;
  }
  T exchange(T desired, Order = kDefault) {
    return update([&] { return desired; });
  }
  T fetch_add(T amount, Order = kDefault) {
    return update([&] { return value + amount; });
  }
  T fetch_and(T bits, Order = kDefault) {
    return update([&] { return value & bits; });
  }
  T fetch_or(T bits, Order = kDefault) {
    return update([&] { return value | bits; });
  }
  bool compare_exchange_strong(T &expected, T desired, Order = kDefault) {
    T seen = update([&] { return value == expected ? desired : value; });
    return std::exchange(expected, seen) == seen;
  }

private:
  template <typename Function>
  T update(Function getNext) {
    simulator::access(this, Access::Update);
    return std::exchange(value, getNext());
  }

  T value;
};

// NOLINTEND(readability-identifier-naming)

class Semaphore {
public:
  explicit Semaphore(unsigned count = 0) : count(count) {}

  void post();
  void wait() { waitFor(kForEver); }
  bool waitFor(Nanoseconds time);

private:
  static constexpr Nanoseconds kForEver = INT64_MAX;

  unsigned count;
  std::vector<simulator::Core *> sleepers;
};

class Mutex {
public:
  void lock() { isFree.wait(); }
  void unlock() { isFree.post(); }

private:
  Semaphore isFree{1};
};

Nanoseconds now();
Nanoseconds getTimestamp();
void relax();
inline void prefetch(const void *address) {
  simulator::access(address, simulator::Access::Prefetch);
}
void yield();
void nap();
void reach(Milestone milestone, const void *subject = nullptr);

} // namespace tpal

#endif // TPAL_RUNTIME_PLATFORM_SIMULATOR_PLATFORM_H
