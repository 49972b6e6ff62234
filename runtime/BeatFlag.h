//===- BeatFlag.h - How idle workers ask for a beat -------------*- C++ -*-===//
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
// request, the asker repeats it. A request cannot overwrite LOOP_ENTRY, so a
// thread outside its kernels is never asked.
//
// The other sources pin the flag: at CLEAR if no beats are wanted, and at
// ANY_POINT for test beats, which count every point.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_BEATFLAG_H
#define TPAL_RUNTIME_BEATFLAG_H

#include "Clock.h"
#include "Machine.h"
#include "tpal/abi.h"

#include <atomic>
#include <optional>

namespace tpal {

class BeatFlag {
public:
  /// How long a request may go unanswered before a signal is worth its cost of
  /// several microseconds. A region that ends sooner is never signalled.
  static constexpr Nanoseconds kSignalDelay = 50 * kMicrosecond;

  explicit BeatFlag(std::optional<tpal_flag> pinnedAt)
      : value(pinnedAt.value_or(TPAL_FLAG_LOOP_ENTRY)),
        pinned(pinnedAt.has_value()) {
    static_assert(offsetof(BeatFlag, inForeignCode) ==
                  TPAL_WORKER_IN_FOREIGN_CODE);
  }

  // The owner's side.

  tpal_flag get() const {
    return static_cast<tpal_flag>(value.load(std::memory_order_relaxed));
  }

  void set(tpal_flag state) {
    // Releases a beat's push, so that an asker who sees CLEAR sees that too.
    if (!pinned)
      value.store(state, std::memory_order_release);
  }

  /// Returns the previous value.
  bool setInForeignCode(bool isIn) {
    bool was = inForeignCode.load(std::memory_order_relaxed);
    inForeignCode.store(isIn, std::memory_order_relaxed);
    return was;
  }

  /// Asks not to be asked before `time`.
  void setQuietUntil(Nanoseconds time) {
    quietUntil.store(time, std::memory_order_relaxed);
  }

  /// Whether no idle worker has yet seen that time pass. It spares a clock.
  bool isQuiet() const {
    return quietUntil.load(std::memory_order_relaxed) != 0;
  }

  // The idle workers' side.

  bool needsWatching() const {
    return !pinned && get() != TPAL_FLAG_LOOP_ENTRY;
  }

  /// Asks for a beat if `stillWanted` agrees. Returns true if an earlier
  /// request has waited so long that the caller should send a signal.
  template <typename Predicate>
  bool request(Nanoseconds time, Predicate stillWanted) {
    Nanoseconds quiet = quietUntil.load(std::memory_order_relaxed);
    if (time < quiet || pinned)
      return false;
    if (quiet != 0)
      quietUntil.compare_exchange_strong(quiet, 0, std::memory_order_relaxed);

    uint8_t state = value.load(std::memory_order_acquire);
    if (state == TPAL_FLAG_LOOP_ENTRY || !stillWanted())
      return false;
    if (state == TPAL_FLAG_CLEAR) {
      askedAt.store(time, std::memory_order_relaxed);
      signalAt.store(time + kSignalDelay, std::memory_order_relaxed);
      // Releases those times to the other askers.
      value.compare_exchange_strong(state, TPAL_FLAG_ANY_POINT,
                                    std::memory_order_release,
                                    std::memory_order_relaxed);
      return false;
    }

    // A signal can be lost, so it is repeated; but ever more rarely, since the
    // worker may be in a library function or off its core.
    Nanoseconds due = signalAt.load(std::memory_order_relaxed);
    Nanoseconds waited = time - askedAt.load(std::memory_order_relaxed);
    return time >= due && !inForeignCode.load(std::memory_order_relaxed) &&
           signalAt.compare_exchange_strong(
               due, time + std::max(kSignalDelay, waited / 2),
               std::memory_order_relaxed);
  }

private:
  /// Generated code reads this byte through the worker pointer.
  alignas(kCacheLine) std::atomic<uint8_t> value;
  const bool pinned;

  // Askers spin on these, so they are kept off the flag's line.
  alignas(kCacheLine) std::atomic<Nanoseconds> quietUntil{0};
  std::atomic<Nanoseconds> askedAt{0};
  std::atomic<Nanoseconds> signalAt{0};

  /// Generated code writes this often, and askers read it only to signal.
  alignas(kCacheLine) std::atomic<bool> inForeignCode{false};
};

} // namespace tpal

#endif // TPAL_RUNTIME_BEATFLAG_H
