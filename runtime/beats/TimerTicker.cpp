//===- TimerTicker.cpp - Beats from a POSIX timer -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "beats/Signal.h"
#include "beats/Ticker.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <ctime>

using namespace tpal;

namespace {
class TimerTicker final : public Ticker {
public:
  TimerTicker(timer_t timer, Nanoseconds period)
      : timer(timer), period(period), interval(period) {}
  ~TimerTicker() override { timer_delete(timer); }

  /// A thread that did nothing but handle signals would never finish, so the
  /// interval doubles until it runs, and then shrinks back.
  void noteTick(bool isStarved) override {
    constexpr Nanoseconds kLongestBackOff = 10 * kMillisecond;
    Nanoseconds wanted =
        std::max(period, isStarved ? std::min(2 * interval, kLongestBackOff)
                                   : interval / 2);
    if (wanted != interval && isRunning())
      set(interval = wanted);
  }

private:
  void arm() override { set(interval = period); }
  void disarm() override { set(0); }

  void set(Nanoseconds time) {
    timespec each{time / kSecond, time % kSecond};
    itimerspec schedule{each, each};
    timer_settime(timer, 0, &schedule, nullptr);
  }

  const timer_t timer;
  const Nanoseconds period;
  Nanoseconds interval;
};
} // namespace

static std::unique_ptr<Ticker> create(sigevent event, Nanoseconds period,
                                      std::string &error) {
  timer_t timer;
  if (timer_create(CLOCK_MONOTONIC, &event, &timer) == 0)
    return std::make_unique<TimerTicker>(timer, period);
  bool isOverLimit = errno == EAGAIN;
  error = std::string("timer_create: ") + std::strerror(errno);
  if (isOverLimit)
    error += " (see the limit on pending signals, ulimit -i)";
  return nullptr;
}

std::unique_ptr<Ticker> tpal::createTimerTicker(Nanoseconds period,
                                                std::string &error) {
  return create(describeTimerSignal(), period, error);
}

std::string tpal::checkTimer() {
  sigevent silent = {};
  silent.sigev_notify = SIGEV_NONE;
  std::string error;
  create(silent, /*period=*/0, error);
  return error;
}
