//===- SignalGate.h - Keeps signals out of the host's code ------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A signal that reaches a thread in the host's code can end a system call with
// EINTR. So a sender and an owner that is leaving its kernel must agree:
//
//   sender                          owner
//   state = Sending                 place = elsewhere
//   if (place == InKernel) send     if (state != Shut)
//   state = as before                 wait out Sending, and take the signal
//
// Each side writes and then reads, which takes a fence. The sender has one. The
// owner has one only if it finds the gate open, since a call to a small
// external function cannot afford it. To make up for that, a sender must open a
// shut gate and come back after a delay (see Platform.h): by then, an owner
// that saw it shut can be seen to have left.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_BEATS_SIGNALGATE_H
#define TPAL_RUNTIME_BEATS_SIGNALGATE_H

#include "Platform.h"

namespace tpal {

enum class Place : uint8_t {
  InKernel = 0,
  /// In a call that a kernel made.
  InForeignCode = 1,
  Outside = 2,
};

class alignas(kCacheLine) SignalGate {
public:
  static constexpr size_t getStateOffset();

  /// Acquires what the owner did before it came there.
  Place getPlace() const { return place.load(std::memory_order_acquire); }

  // The owner's side.

  /// Returns whether the gate is open, so that the owner must `settle`.
  bool setPlace(Place newPlace) {
    place.store(newPlace, std::memory_order_release);
    std::atomic_signal_fence(std::memory_order_seq_cst);
    return state.load(std::memory_order_relaxed) != kShut;
  }

  /// Waits for any sender, and shuts the gate unless it is to `stayOpen`.
  /// Returns whether a signal was sent that the handler has not seen.
  bool settle(bool stayOpen) {
    Nanoseconds seen = state.load(std::memory_order_relaxed);
    while (seen == kSending ||
           !state.compare_exchange_strong(seen, stayOpen ? kOpen : kShut)) {
      yield();
      seen = state.load(std::memory_order_relaxed);
    }
    return pending.load(std::memory_order_relaxed);
  }

  void noteArrival() { pending.store(false, std::memory_order_relaxed); }

  // The senders' side.

  /// Calls `send` if the owner is in its kernel and has no signal waiting.
  /// Returns whether that sent one; if not, the caller may try again.
  template <typename Sender>
  bool pass(Nanoseconds time, Sender send) {
    if (getPlace() != Place::InKernel)
      return false;
    Nanoseconds seen = state.load(std::memory_order_relaxed);
    if (time < seen || !state.compare_exchange_strong(seen, kSending))
      return false;
    if (seen == kShut) {
      // The clock is read now: the sender may have lost its core since `time`.
      state.store(now() + kOpeningTime, std::memory_order_relaxed);
      return false;
    }

    bool sent = false;
    if (place.load() == Place::InKernel &&
        !pending.exchange(true, std::memory_order_relaxed)) {
      sent = send();
      if (!sent)
        pending.store(false, std::memory_order_relaxed);
    }
    // Releases `pending` to `settle`.
    state.store(seen, std::memory_order_release);
    return sent;
  }

private:
  static constexpr Nanoseconds kOpeningTime = 10 * kMicrosecond;
  static constexpr Nanoseconds kShut = 0, kOpen = 1, kSending = INT64_MAX;

  /// Generated code writes this often, and others read it rarely.
  Atomic<Place> place{Place::Outside};
  Atomic<bool> pending{false};
  /// Unless it is shut, the time from which a signal may be sent.
  Atomic<Nanoseconds> state{kShut};
};

constexpr size_t SignalGate::getStateOffset() {
  return offsetof(SignalGate, state);
}

} // namespace tpal

#endif // TPAL_RUNTIME_BEATS_SIGNALGATE_H
