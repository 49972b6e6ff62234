//===- Pacemaker.cpp - Connects one thread to the source of its beats -----===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "beats/Pacemaker.h"

#include "beats/PingThread.h"
#include "beats/Rollforward.h"
#include "beats/Signal.h"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <utility>

using namespace tpal;

static std::optional<tpal_flag> getRestingFlag(BeatSource source,
                                               bool hasThieves) {
  if (source == BeatSource::Demand && hasThieves)
    return std::nullopt;
  return isForTests(source) ? TPAL_FLAG_ANY_POINT : TPAL_FLAG_CLEAR;
}

static bool needsSignal(BeatSource source, bool hasThieves) {
  if (source == BeatSource::Timer || source == BeatSource::Papi)
    return true;
  // Polling code sees the flag that the asker sets.
  return hasTwins() && (source == BeatSource::Ping ||
                        (source == BeatSource::Demand && hasThieves));
}

static void reportOnce(const Settings &settings, const std::string &error) {
  static std::atomic<BeatSource> reported{BeatSource::Off};
  if (reported.exchange(settings.source) != settings.source)
    std::fprintf(stderr,
                 "tpal: warning: the %s heartbeat cannot start on a thread, "
                 "which beats on demand instead: %s\n",
                 settings.describeSource().c_str(), error.c_str());
}

void Pacemaker::connect(const Settings &settings, bool hasThieves,
                        bool isPoolThread, PingThread &sharedPingThread) {
  disconnect();
  thread = getThreadId();
  period = settings.period;
  if (needsSignal(settings.source, hasThieves)) {
    installSignalHandler(settings.signal);
    if (isPoolThread)
      setSignalBlocked(false);
    hostBlocks = isSignalBlocked();
    takesSignals.store(true, std::memory_order_release);
  }

  std::string error;
  if (settings.source == BeatSource::Timer) {
    ticker = createTimerTicker(period, error);
  } else if (settings.source == BeatSource::Papi) {
    ticker = createPapiTicker(period, error);
  } else if (settings.source == BeatSource::Ping) {
    if (int code = sharedPingThread.start(period))
      error = std::string("pthread_create: ") + std::strerror(code);
    else
      pingThread = &sharedPingThread;
  }
  if (!error.empty()) {
    reportOnce(settings, error);
    Settings fallback = settings;
    fallback.source = BeatSource::Demand;
    return connect(fallback, hasThieves, isPoolThread, sharedPingThread);
  }
  flag.restAt(getRestingFlag(settings.source, hasThieves));
  gate.settle(/*stayOpen=*/isPeriodic() || hostBlocks);
}

void Pacemaker::disconnect() {
  takesSignals.store(false, std::memory_order_relaxed);
  ticker.reset();
  pingThread = nullptr;
  isBeating = hostBlocks = isBlocked = false;
}

void Pacemaker::setBlocked(bool blocked) {
  if (std::exchange(isBlocked, blocked) != blocked)
    setSignalBlocked(blocked);
}

void Pacemaker::startBeats() {
  isBeating = true;
  if (ticker || hostBlocks) {
    hostBlocks = setSignalBlocked(false);
    isBlocked = false;
  }
  if (ticker) {
    if (keepSignalHandler())
      ticker->start();
  } else if (pingThread) {
    pinged = true;
    pingThread->wake();
  }
}

void Pacemaker::stopBeats() {
  isBeating = false;
  if (ticker)
    ticker->stop();
  else if (pingThread)
    pinged = false;
}

void Pacemaker::sync() {
  // A kernel may read what the foreign call before this left in errno.
  int savedErrno = errno;
  Place place = getPlace();
  if (place == Place::InKernel) {
    if (!isBeating)
      startBeats();
    setBlocked(false);
  } else if (place == Place::Outside) {
    stopBeats();
  }

  auto settle = [&] { return gate.settle(isPeriodic() || hostBlocks); };
  if (settle()) {
    // The signal is in flight, or the host has blocked it since we looked.
    hostBlocks |= setSignalBlocked(false);
    gate.noteArrival();
    settle();
  }
  if (place != Place::InKernel)
    setBlocked(hostBlocks || (ticker && place == Place::InForeignCode));
  errno = savedErrno;
}

void Pacemaker::catchUpOnTicks() {
  if (now() - lastTick >= period)
    flag.raise();
  else
    flag.lower();
}

bool Pacemaker::takeTick() {
  if (!flag.lower() || !isPeriodic())
    return false;
  lastTick = now();
  return true;
}

bool Pacemaker::takeSignal(bool isTick, void *context) {
  uintptr_t address = getAddress(context);
  if (!isTick)
    gate.noteArrival();
  else if (ticker)
    ticker->noteTick(/*isStarved=*/flag.raise() && address == lastAddress);
  bool moved = rollForward(context);
  lastAddress = getAddress(context);
  return moved;
}

void Pacemaker::ping(Nanoseconds time) {
  if (!wantsPings())
    return;
  if (!flag.raise())
    noteAsked(time, /*delay=*/0);
  signalIfDue(time);
}

void Pacemaker::noteAsked(Nanoseconds time, Nanoseconds delay) {
  askedAt.store(time, std::memory_order_relaxed);
  signalAt.store(time + delay, std::memory_order_relaxed);
}

void Pacemaker::signalIfDue(Nanoseconds time) {
  auto send = [&] { return takesSignals && sendSignal(thread); };
  if (time < signalAt.load(std::memory_order_relaxed) || !takesSignals ||
      !hasTwins() || !gate.pass(time, send))
    return;
  // A signal can be lost, so it is repeated; but ever more rarely, since the
  // thread may be in a library function or off its core.
  constexpr Nanoseconds kLongestDelay = 20 * kMillisecond;
  Nanoseconds waited = time - askedAt.load(std::memory_order_relaxed);
  signalAt.store(time + std::clamp(waited / 2, kSignalDelay, kLongestDelay),
                 std::memory_order_relaxed);
}
