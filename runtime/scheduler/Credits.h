//===- Credits.h - The ration of promotions ---------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A promotion costs a credit. Forks and joins only move credits, and the cap
// only destroys them. They come from three places: a thread's first kernel
// finds a full bank, a period of running time earns one, and a stolen task that
// ran long enough to pay for itself gets one back. So whatever thieves ask for:
//
//   promotions <= cap * calling threads + running time / period + refunds.
//
// A pool thread runs while it is in a task. A caller runs from its first kernel
// on, between kernels too, since reading the clock for each would cost more
// than a tiny region does. Neither runs while it waits at a join.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_SCHEDULER_CREDITS_H
#define TPAL_RUNTIME_SCHEDULER_CREDITS_H

#include "platform/linux/Clock.h"

#include <algorithm>

namespace tpal {

class Credits {
public:
  /// The most that a task can bank. It bounds a burst of useless promotions,
  /// and must let the largest pool start in log P steps.
  static constexpr uint32_t kCap = 256;

  /// A stolen task that runs this long beside its parent has saved more than it
  /// cost.
  static constexpr Nanoseconds kRefundAfter = 700;

  /// Beside a task this long the cost is small, whatever it saved.
  static constexpr Nanoseconds kLongTask = 10 * kMicrosecond;

  /// A short task's own time proves nothing: fetching its data from another
  /// core can take longer than running it in place would have.
  static bool earnsRefund(Nanoseconds stolenFor, Nanoseconds waitedFor) {
    return stolenFor >= std::min(waitedFor + kRefundAfter, kLongTask);
  }

  Credits(uint32_t balance, Nanoseconds start)
      : balance(balance), earnedUntil(start) {}

  uint32_t getBalance() const { return balance; }

  /// Whether a credit is in hand. Reads the clock only if none is banked.
  bool available(Nanoseconds period) {
    if (balance == 0) {
      Nanoseconds periods = (now() - earnedUntil) / period;
      earnedUntil += periods * period;
      balance = std::min<Nanoseconds>(periods, kCap);
    }
    return balance != 0;
  }

  /// When a worker with no credit will have one.
  Nanoseconds getNextEarning(Nanoseconds period) const {
    return earnedUntil + period;
  }

  void spend() { --balance; }
  void deposit(uint32_t amount) { balance = std::min(balance + amount, kCap); }

  /// Withdraws a child's share.
  uint32_t withdrawHalf() {
    uint32_t share = balance / 2;
    balance -= share;
    return share;
  }

  /// Keeps time that was not spent running from earning anything.
  void exclude(Nanoseconds duration) { earnedUntil += duration; }

private:
  uint32_t balance;
  Nanoseconds earnedUntil;
};

} // namespace tpal

#endif // TPAL_RUNTIME_SCHEDULER_CREDITS_H
