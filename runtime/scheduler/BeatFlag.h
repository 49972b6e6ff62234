//===- BeatFlag.h - A worker's request for a heartbeat ----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Under the `demand` source a worker's flag is in one of three states.
//
//   CLEAR       It is running and may have latent work. An idle worker may move
//               it to ANY_POINT, by compare-and-swap.
//   ANY_POINT   It has been asked. Polling code sees that at its next point.
//               Code with nops does not, so the asker signals it if it stays
//               so.
//   LOOP_ENTRY  It has no latent work: it is outside any kernel, idle, waiting
//               at a join, or its last beat found nothing. Only entering a loop
//               can change that, and the entry of a loop always polls. Nobody
//               needs to ask, signal or watch it.
//
// The owner makes every other move with a plain store. If that overwrites a
// request, the asker repeats it.
//
// Under the other sources the flag rests at one value: ANY_POINT for test
// beats, which count every point, and otherwise CLEAR. A tick, or a failure,
// raises it to ANY_POINT until the next beat. A profile's imagined workers
// raise it to LOOP_ENTRY.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_SCHEDULER_BEATFLAG_H
#define TPAL_RUNTIME_SCHEDULER_BEATFLAG_H

#include "platform/linux/Clock.h"
#include "platform/linux/Machine.h"
#include "tpal/abi.h"

#include <algorithm>
#include <atomic>
#include <optional>

namespace tpal {

class BeatFlag {
public:
  /// How long a request may go unanswered before a signal is worth its cost of
  /// several microseconds. A region that ends sooner is never signalled.
  static constexpr Nanoseconds kSignalDelay = 40 * kMicrosecond;

  // The owner's side.

  /// Makes the flag rest at `state`; without one, it serves `demand`.
  void restAt(std::optional<tpal_flag> state) {
    onDemand.store(!state, std::memory_order_relaxed);
    value.store(state.value_or(TPAL_FLAG_LOOP_ENTRY),
                std::memory_order_relaxed);
  }

  bool isOnDemand() const { return onDemand.load(std::memory_order_relaxed); }

  tpal_flag get() const {
    return static_cast<tpal_flag>(value.load(std::memory_order_relaxed));
  }

  /// Does nothing except under `demand`.
  void set(tpal_flag state) {
    // Releases a beat's push, so that an asker who sees CLEAR sees that too.
    if (isOnDemand())
      value.store(state, std::memory_order_release);
  }

  /// Moves to LOOP_ENTRY after a beat. Nobody repeats a failure's alert in that
  /// state, so this acquires any that it overwrites.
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

  /// Whether no idle worker has yet seen that time pass. It spares a clock.
  bool isQuiet() const {
    return quietUntil.load(std::memory_order_relaxed) != 0;
  }

  // The other threads' side.

  bool needsWatching() const {
    return isOnDemand() && get() != TPAL_FLAG_LOOP_ENTRY;
  }

  /// Makes the next point beat, and returns whether it would have already. Safe
  /// in a signal handler.
  bool raise() {
    return value.exchange(TPAL_FLAG_ANY_POINT) == TPAL_FLAG_ANY_POINT;
  }

  /// The ping thread's `raise`. Returns whether a signal is due.
  bool ping(Nanoseconds time) {
    if (!raise())
      noteAsked(time, /*delay=*/0);
    return isSignalDue(time);
  }

  /// Asks for a beat if `stillWanted` agrees. Returns whether an earlier
  /// request has waited so long that a signal is due.
  template <typename Predicate>
  bool request(Nanoseconds time, Predicate stillWanted) {
    Nanoseconds quiet = quietUntil.load(std::memory_order_relaxed);
    if (time < quiet || !isOnDemand())
      return false;
    if (quiet != 0)
      quietUntil.compare_exchange_strong(quiet, 0, std::memory_order_relaxed);

    uint8_t state = value.load(std::memory_order_acquire);
    if (state == TPAL_FLAG_LOOP_ENTRY || !stillWanted())
      return false;
    if (state == TPAL_FLAG_ANY_POINT)
      return isSignalDue(time);
    noteAsked(time, kSignalDelay);
    // Releases those times to the other askers.
    value.compare_exchange_strong(state, TPAL_FLAG_ANY_POINT,
                                  std::memory_order_release,
                                  std::memory_order_relaxed);
    return false;
  }

  /// A signal can be lost, so it is repeated; but ever more rarely, since the
  /// worker may be in a library function or off its core.
  void noteSignalled(Nanoseconds time) {
    Nanoseconds waited = time - askedAt.load(std::memory_order_relaxed);
    signalAt.store(time + std::clamp(waited / 2, kSignalDelay, kLongestDelay),
                   std::memory_order_relaxed);
  }

private:
  static constexpr Nanoseconds kLongestDelay = 20 * kMillisecond;

  void noteAsked(Nanoseconds time, Nanoseconds delay) {
    askedAt.store(time, std::memory_order_relaxed);
    signalAt.store(time + delay, std::memory_order_relaxed);
  }

  bool isSignalDue(Nanoseconds time) const {
    return time >= signalAt.load(std::memory_order_relaxed);
  }

  /// Generated code reads this byte through the worker pointer.
  alignas(kCacheLine) std::atomic<uint8_t> value{TPAL_FLAG_CLEAR};
  std::atomic<bool> onDemand{false};

  // Askers spin on these, so they are kept off the flag's line.
  alignas(kCacheLine) std::atomic<Nanoseconds> quietUntil{0};
  std::atomic<Nanoseconds> askedAt{0};
  std::atomic<Nanoseconds> signalAt{0};
};

} // namespace tpal

#endif // TPAL_RUNTIME_SCHEDULER_BEATFLAG_H
