//===- Platform.h - Time and synchronisation, for Relacy --------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Takes the place of runtime/platform/linux/Platform.h. Each operation goes to
// Relacy with its place in the runtime's source, so that a failing history
// names those lines, and so that the ordering at any one place can be weakened.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_TEST_UNIT_MODEL_PLATFORM_H
#define TPAL_TEST_UNIT_MODEL_PLATFORM_H

#include "platform/Units.h"

// Not relacy.hpp, whose macros redefine `new` and the names of the orderings.
#include <relacy/context.hpp>
// The rest need that one first.
#include <relacy/atomic.hpp>
#include <relacy/backoff.hpp>
#include <relacy/context_base_impl.hpp>
#include <relacy/stdlib/condition_variable.hpp>
#include <relacy/stdlib/event.hpp>
#include <relacy/stdlib/mutex.hpp>
#include <relacy/stdlib/semaphore.hpp>
#include <relacy/var.hpp>

#include <atomic>
#include <type_traits>

namespace tpal {
namespace model {

/// As a default argument, the caller's place.
struct Site : rl::debug_info {
  Site(const char *function = __builtin_FUNCTION(),
       const char *file = __builtin_FILE(), unsigned line = __builtin_LINE())
      : debug_info(function, file, line) {}
};

/// Returns the ordering to use where the source asks for `order`.
rl::memory_order chooseOrder(const Site &site, const char *operation,
                             std::memory_order order);

/// Lets the time pass after which runtime/platform/linux/Platform.h assumes
/// that every store has reached every thread.
void waitOutStores();

/// Plain memory. An access that races with a write fails the check.
template <typename T>
class Plain {
public:
  Plain(T initial = {}, Site site = {}) { set(initial, site); }
  T get(Site site = {}) const { return value(site); }
  void set(T newValue, Site site = {}) { value(site) = newValue; }

private:
  rl::var<T> value;
};

} // namespace model

// Every execution makes these anew.
constexpr unsigned kMaxSeats = 2;
constexpr int64_t kMaxQueuedTasks = 2, kMaxDealtTasks = 2;

// NOLINTBEGIN(readability-identifier-naming): these are the standard's names.

template <typename T>
class Atomic {
  using Site = model::Site;
  static constexpr std::memory_order kDefault = std::memory_order_seq_cst;

public:
  Atomic(T initial = {}, Site site = {}) : isConstructed(true, site) {
    value.store(encode(initial), rl::mo_relaxed, site);
  }

  T load(std::memory_order order = kDefault, Site site = {}) const {
    return decode(value.load(begin(site, "load", order), site));
  }

  void store(T desired, std::memory_order order = kDefault, Site site = {}) {
    value.store(encode(desired), begin(site, "store", order), site);
  }

  T exchange(T desired, std::memory_order order = kDefault, Site site = {}) {
    return decode(
        value.exchange(encode(desired), begin(site, "exchange", order), site));
  }

  T fetch_add(T amount, std::memory_order order = kDefault, Site site = {}) {
    return decode(value.fetch_add(amount, begin(site, "add", order), site));
  }

  T fetch_and(T bits, std::memory_order order = kDefault, Site site = {}) {
    return decode(value.fetch_and(bits, begin(site, "and", order), site));
  }

  T fetch_or(T bits, std::memory_order order = kDefault, Site site = {}) {
    return decode(value.fetch_or(bits, begin(site, "or", order), site));
  }

  bool compare_exchange_strong(T &expected, T desired,
                               std::memory_order order = kDefault,
                               Site site = {}) {
    Stored seen = encode(expected);
    bool swapped = value.compare_exchange_strong(
        seen, encode(desired), begin(site, "swap", order), site);
    expected = decode(seen);
    return swapped;
  }

private:
  /// Relacy prints the values, which it cannot do for a scoped enum or for a
  /// pointer to a constant.
  using Stored = std::conditional_t<
      std::is_enum_v<T>, int,
      std::conditional_t<std::is_pointer_v<T>, uintptr_t, T>>;
  // NOLINTBEGIN(performance-no-int-to-ptr)
  static Stored encode(T plain) { return Stored(plain); }
  static T decode(Stored stored) { return T(stored); }
  // NOLINTEND(performance-no-int-to-ptr)

  rl::memory_order begin(Site site, const char *operation,
                         std::memory_order order) const {
    isConstructed.get(site);
    return model::chooseOrder(site, operation, order);
  }

  /// Construction is not atomic, so it must happen before every operation.
  model::Plain<bool> isConstructed;
  rl::atomic<Stored> value;
};

// NOLINTEND(readability-identifier-naming)

class Semaphore {
public:
  // A spurious wake-up could only hide a lost one.
  Semaphore() { condition.init(false, model::Site()); }
  ~Semaphore() { condition.deinit(model::Site()); }

  void post(model::Site site = {}) {
    mutex.lock(site);
    ++count;
    condition.notify_one(site);
    mutex.unlock(site);
  }

  void wait(model::Site site = {}) { take(/*isTimed=*/false, site); }

  /// The scheduler ends the time whenever it likes.
  bool waitFor(Nanoseconds, model::Site site = {}) {
    return take(/*isTimed=*/true, site);
  }

private:
  bool take(bool isTimed, model::Site site) {
    mutex.lock(site);
    while (count == 0 && condition.wait(mutex, isTimed, site) !=
                             rl::sema_wakeup_reason_timeout)
      continue;
    bool isTaken = count != 0;
    count -= isTaken;
    mutex.unlock(site);
    if (!isTaken)
      model::waitOutStores();
    return isTaken;
  }

  rl::mutex mutex;
  rl::condvar<Semaphore> condition;
  unsigned count = 0;
};

/// Stands still, except in `waitOutStores` and `relax`.
Nanoseconds now();

/// Lets enough time pass for a worker to lose its patience.
void relax(model::Site site = {});

inline void yield(model::Site site = {}) { rl::yield(1, site); }
inline void nap(model::Site site = {}) { yield(site); }
inline void prefetch(const void *) {}

} // namespace tpal

#endif // TPAL_TEST_UNIT_MODEL_PLATFORM_H
