//===- Program.cpp - What metered code calls ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "platform/simulator/Engine.h"
#include "platform/simulator/Signals.h"
#include "tpal/simulator.h"

#include <algorithm>
#include <ctime>
#include <sys/time.h>

using namespace tpal;
using namespace tpal::simulator;

void tpal_simulated_refuel() { takeSignals(); }

void tpal_simulated_update(const void *address) {
  Engine &engine = Engine::get();
  engine.keepPace();
  Picoseconds start = engine.getTime();
  engine.moveTo(
      engine.caches.updateOfProgram(engine.getCore().number, start, address));
  // One core would not have waited for the line.
  engine.ledger.addWork(engine.getCore().page, kUpdateHit);
}

void tpal_simulated_extra_work(int32_t change) {
  Engine &engine = Engine::get();
  engine.spend(0);
  engine.getCore().page.entries.back().extraDepth += change;
}

static Nanoseconds readClock() {
  Engine::get().work(Engine::get().costs.clock);
  return getTimestamp();
}

static int sleepFor(double nanoseconds) {
  // Virtual time lasts for about a hundred days.
  constexpr double kLongest = 3600.0 * kSecond;
  Engine::get().work(static_cast<Picoseconds>(
      std::clamp(nanoseconds, 0.0, kLongest) * kNanosecond));
  return 0;
}

#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier)
extern "C" {

int tpal_simulated_clock_gettime(clockid_t, timespec *result) {
  Nanoseconds time = readClock();
  *result = {time / kSecond, time % kSecond};
  return 0;
}

int tpal_simulated_gettimeofday(timeval *result, void *) {
  Nanoseconds time = readClock();
  *result = {time / kSecond, time % kSecond / kMicrosecond};
  return 0;
}

clock_t tpal_simulated_clock() {
  return readClock() / (kSecond / CLOCKS_PER_SEC);
}

double tpal_simulated_rtclock() {
  return static_cast<double>(readClock()) / kSecond;
}

int64_t tpal_simulated__mlir_ciface_nanoTime() { return readClock(); }

int tpal_simulated_nanosleep(const timespec *time, timespec *) {
  return sleepFor(static_cast<double>(time->tv_sec) * kSecond +
                  static_cast<double>(time->tv_nsec));
}

int tpal_simulated_usleep(unsigned microseconds) {
  return sleepFor(static_cast<double>(microseconds) * kMicrosecond);
}

unsigned tpal_simulated_sleep(unsigned seconds) {
  return sleepFor(static_cast<double>(seconds) * kSecond);
}

} // extern "C"
// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier)
#pragma GCC visibility pop
