//===- Primitives.h - The runtime's primitives, in Relacy -------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Takes the place of runtime/platform/linux/Sync.h. Each operation goes to
// Relacy with its place in the runtime's source, so that a failing history
// names those lines, and so that the ordering at any one place can be weakened.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_TEST_UNIT_MODEL_PRIMITIVES_H
#define TPAL_TEST_UNIT_MODEL_PRIMITIVES_H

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
#include <chrono>
#include <mutex>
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

/// Lets the time pass after which runtime/platform/linux/Sync.h assumes that
/// every store has reached every thread.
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
  /// Relacy prints the values, which it cannot do for a scoped enum.
  using Stored = std::conditional_t<std::is_enum_v<T>, int, T>;
  static Stored encode(T plain) { return static_cast<Stored>(plain); }
  static T decode(Stored stored) { return static_cast<T>(stored); }

  rl::memory_order begin(Site site, const char *operation,
                         std::memory_order order) const {
    isConstructed.get(site);
    return model::chooseOrder(site, operation, order);
  }

  /// Construction is not atomic, so it must happen before every operation.
  model::Plain<bool> isConstructed;
  rl::atomic<Stored> value;
};

class Mutex {
public:
  void lock(model::Site site = {}) { mutex.lock(site); }
  void unlock(model::Site site = {}) { mutex.unlock(site); }

private:
  rl::mutex mutex;
  friend class ConditionVariable;
};

class ConditionVariable {
public:
  // A spurious wake-up could only hide a lost one: every wait has a predicate.
  ConditionVariable() { condition.init(false, model::Site()); }
  ~ConditionVariable() { condition.deinit(model::Site()); }

  void notify_one(model::Site site = {}) { condition.notify_one(site); }
  void notify_all(model::Site site = {}) { condition.notify_all(site); }

  template <typename Predicate>
  void wait(std::unique_lock<Mutex> &lock, Predicate holds,
            model::Site site = {}) {
    while (!holds())
      condition.wait(lock.mutex()->mutex, /*is_timed=*/false, site);
  }

  /// The scheduler ends the time whenever it likes.
  template <typename Predicate>
  bool wait_for(std::unique_lock<Mutex> &lock, std::chrono::nanoseconds,
                Predicate holds, model::Site site = {}) {
    while (!holds()) {
      if (condition.wait(lock.mutex()->mutex, /*is_timed=*/true, site) ==
          rl::sema_wakeup_reason_timeout) {
        model::waitOutStores();
        return holds();
      }
    }
    return true;
  }

private:
  rl::condvar<ConditionVariable> condition;
};

// NOLINTEND(readability-identifier-naming)

/// Stands still, except in `waitOutStores`.
struct Clock {
  static std::chrono::steady_clock::time_point now();
};

inline void yield(model::Site site = {}) { rl::yield(1, site); }

} // namespace tpal

#endif // TPAL_TEST_UNIT_MODEL_PRIMITIVES_H
