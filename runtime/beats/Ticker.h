//===- Ticker.h - A thread's own periodic signal ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_BEATS_TICKER_H
#define TPAL_RUNTIME_BEATS_TICKER_H

#include "Platform.h"

#include <atomic>
#include <memory>
#include <optional>
#include <string>

namespace tpal {

/// Signals the thread that made it once per period, while it runs.
class Ticker {
public:
  virtual ~Ticker() = default;

  bool isRunning() const { return running; }

  void start() {
    running = true;
    arm();
  }

  /// Unless the signal is blocked, none arrives after this.
  void stop() {
    running = false;
    disarm();
  }

  /// Tells the ticker, from the signal handler, whether the thread has run
  /// since the last tick. It does not if a tick takes longer than the period.
  virtual void noteTick(bool isStarved) {}

  /// Returns the file whose signals are its ticks, if it handles those itself.
  virtual std::optional<int> getDescriptor() const { return std::nullopt; }

private:
  virtual void arm() = 0;
  virtual void disarm() = 0;

  std::atomic<bool> running{false};
};

// These need the signal handler. They return null after saying why in `error`.

std::unique_ptr<Ticker> createTimerTicker(Nanoseconds period,
                                          std::string &error);
std::unique_ptr<Ticker> createPapiTicker(Nanoseconds period,
                                         std::string &error);
/// Counts the thread's running time, with the kernel's own performance event.
std::unique_ptr<Ticker> createTaskClockTicker(Nanoseconds period,
                                              std::string &error);

// These return why no such ticker can be made, or nothing.

std::string checkTimer();
std::string checkPapi();
std::string checkTaskClock();

} // namespace tpal

#endif // TPAL_RUNTIME_BEATS_TICKER_H
