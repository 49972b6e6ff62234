//===- Credits.h - The ration of losses -------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Sharing a piece of work that is too short loses time. Each such loss costs a
// credit, and a worker that has none does not promote. It earns
// one per period. So a run of tiny loops soon goes serial, and is tried again
// once per period, while work that gains from sharing is never held back.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_SCHEDULER_CREDITS_H
#define TPAL_RUNTIME_SCHEDULER_CREDITS_H

#include "platform/Units.h"

#include <algorithm>

namespace tpal {

class Credits {
public:
  /// The most that can be banked, and what a caller or a stolen task starts
  /// with.
  static constexpr int64_t kCap = 64;

  /// A stolen task must run this long to save more than it cost.
  static constexpr Nanoseconds kStealCost = 700;

  explicit Credits(Nanoseconds start) : earnedUntil(start) {}

  bool isSpent() const { return balance <= 0; }

  /// Whether a credit is in hand at `time`.
  bool available(Nanoseconds time, Nanoseconds period) {
    if (isSpent()) {
      int64_t periods = std::max<Nanoseconds>(time - earnedUntil, 0) / period;
      earnedUntil += periods * period;
      balance = std::min(balance + periods, kCap);
    }
    return !isSpent();
  }

  /// When a worker with no credit will have one.
  Nanoseconds getNextEarning(Nanoseconds period) const {
    return earnedUntil + (1 - balance) * period;
  }

  /// Pays for `count` losses. One mishap leaves only a short debt.
  void charge(int64_t count) { balance = std::max(balance - count, -kMaxDebt); }
  void deposit(int64_t count) { balance = std::min(balance + count, kCap); }

private:
  static constexpr int64_t kMaxDebt = 3;

  int64_t balance = kCap;
  Nanoseconds earnedUntil;
};

} // namespace tpal

#endif // TPAL_RUNTIME_SCHEDULER_CREDITS_H
