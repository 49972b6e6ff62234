//===- BeatFlag.h - A worker's request for a heartbeat ----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A flag that serves requests is in one of three states.
//
//   CLEAR       The worker is running and may have latent work. An idle worker
//               may move it to ANY_POINT, by compare-and-swap.
//   ANY_POINT   It has been asked, and will beat at its next point.
//   LOOP_ENTRY  It has no latent work: it is outside any kernel, idle, waiting
//               at a join, or its last beat found nothing. Only entering a loop
//               can change that, and the entry of a loop beats in this state.
//               Nobody needs to ask or watch it.
//
// The owner makes every other move with a plain store. If that overwrites a
// request, the asker repeats it.
//
// If beats come from elsewhere the flag rests at one value: ANY_POINT where
// every point counts, and otherwise CLEAR. A tick, or an alert, raises it to
// ANY_POINT until the next beat.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_SCHEDULER_BEATFLAG_H
#define TPAL_RUNTIME_SCHEDULER_BEATFLAG_H

#include "Platform.h"
#include "tpal/abi.h"

#include <optional>

namespace tpal {

class BeatFlag {
public:
  // The owner's side.

  /// Makes the flag rest at `state`; without one, it serves requests.
  void restAt(std::optional<tpal_flag> state) {
    onDemand.store(!state, std::memory_order_relaxed);
    value.store(state.value_or(TPAL_FLAG_LOOP_ENTRY),
                std::memory_order_relaxed);
  }

  bool isOnDemand() const { return onDemand.load(std::memory_order_relaxed); }

  tpal_flag get() const {
    return static_cast<tpal_flag>(value.load(std::memory_order_relaxed));
  }

  /// Does nothing unless it serves requests.
  void set(tpal_flag state) {
    // Releases a beat's push, so that an asker who sees CLEAR sees that too.
    if (isOnDemand())
      value.store(state, std::memory_order_release);
  }

  /// Moves to LOOP_ENTRY after a beat. Nobody repeats an alert in that state,
  /// so this acquires any that it overwrites.
  void setExhausted() {
    if (get() != TPAL_FLAG_LOOP_ENTRY)
      value.exchange(TPAL_FLAG_LOOP_ENTRY, std::memory_order_acq_rel);
  }

  /// Undoes `raise`, and returns whether there was one.
  bool lower() { return value.exchange(TPAL_FLAG_CLEAR) != TPAL_FLAG_CLEAR; }

  /// Under a periodic source, says whether the next entry of a loop beats too.
  /// A tick that is waiting stays.
  void setBeatsOnEntry(bool beats) {
    uint8_t other = beats ? TPAL_FLAG_CLEAR : TPAL_FLAG_LOOP_ENTRY;
    value.compare_exchange_strong(
        other, beats ? TPAL_FLAG_LOOP_ENTRY : TPAL_FLAG_CLEAR,
        std::memory_order_relaxed);
  }

  /// Asks not to be asked before `time`.
  void setQuietUntil(Nanoseconds time) {
    quietUntil.store(time, std::memory_order_relaxed);
  }

  /// The same, and `isSnoozing` holds until an idle worker has seen that time
  /// pass. That spares the owner a clock.
  void snoozeUntil(Nanoseconds time) {
    setQuietUntil(time);
    snoozing.store(true, std::memory_order_relaxed);
  }
  bool isSnoozing() const { return snoozing.load(std::memory_order_relaxed); }

  // The other threads' side.

  bool needsWatching() const {
    return isOnDemand() && get() != TPAL_FLAG_LOOP_ENTRY;
  }

  /// Makes the next point beat, and returns whether it would have already. It
  /// may interrupt any other operation.
  bool raise() {
    return value.exchange(TPAL_FLAG_ANY_POINT) == TPAL_FLAG_ANY_POINT;
  }

  bool isQuiet(Nanoseconds time) const {
    return time < quietUntil.load(std::memory_order_relaxed);
  }

  enum class Request : uint8_t { NotMade, Made, Unanswered };

  /// Asks for a beat, if the owner may have latent work and `isWanted` agrees.
  template <typename Predicate>
  Request request(Predicate isWanted) {
    if (isSnoozing())
      snoozing.store(false, std::memory_order_relaxed);
    uint8_t state = value.load(std::memory_order_acquire);
    if (state == TPAL_FLAG_LOOP_ENTRY || !isOnDemand() || !isWanted())
      return Request::NotMade;
    if (state == TPAL_FLAG_ANY_POINT)
      return Request::Unanswered;
    return value.compare_exchange_strong(state, TPAL_FLAG_ANY_POINT,
                                         std::memory_order_relaxed)
               ? Request::Made
               : Request::NotMade;
  }

private:
  /// Generated code reads this byte through the worker pointer.
  alignas(kCacheLine) Atomic<uint8_t> value{TPAL_FLAG_CLEAR};
  Atomic<bool> onDemand{false};

  // Askers spin on these, so they are kept off the flag's line.
  alignas(kCacheLine) Atomic<Nanoseconds> quietUntil{0};
  Atomic<bool> snoozing{false};
};

} // namespace tpal

#endif // TPAL_RUNTIME_SCHEDULER_BEATFLAG_H
