//===- Signals.cpp - Signals and tickers, simulated -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// These take the place of the parts of beats/ that need Linux. A signal arrives
// at the next point of its core, or while that spins.
//
//===----------------------------------------------------------------------===//

#include "platform/simulator/Signals.h"

#include "beats/Rollforward.h"
#include "beats/Signal.h"
#include "beats/Ticker.h"
#include "host/ThreadState.h"
#include "platform/simulator/Engine.h"
#include "tpal/simulator.h"
#include "tpal/tpal.h"

using namespace tpal;
using namespace tpal::simulator;

static std::atomic<void (*)()> notice{nullptr};

void tpal_notify_simulation(void (*callback)()) { notice = callback; }

static void handleSignal(bool isTick) {
  Engine &engine = Engine::get();
  engine.spend(engine.costs.signalTake);
  if (ThreadState *thread = ThreadState::getCurrent())
    thread->takeSignal(isTick, /*context=*/nullptr);
}

void simulator::takeSignals() {
  Engine &engine = Engine::get();
  Core &core = engine.getCore();
  engine.keepPace();
  if (core.number == 0 && notice)
    tpal_notify(notice.exchange(nullptr));
  if (engine.getTime() >= core.signalAt) {
    core.signalAt = kNever;
    handleSignal(/*isTick=*/false);
  }
  if (engine.getTime() >= core.tickAt) {
    core.tickAt = engine.getTime() + core.tickPeriod;
    handleSignal(/*isTick=*/true);
  }
  engine.spend(0);
}

void tpal::installSignalHandler(int) {}
int tpal::getInstalledSignal() { return 0; }
bool tpal::keepSignalHandler() { return true; }
bool tpal::isSignalBlocked() { return false; }

bool tpal::setSignalBlocked(bool) {
  if (std::exchange(Engine::get().getCore().signalAt, kNever) != kNever)
    handleSignal(/*isTick=*/false);
  return false;
}

bool tpal::sendSignal(ThreadId thread) {
  Engine &engine = Engine::get();
  engine.spend(engine.costs.signalSend);
  engine.getCore(thread).signalAt = engine.getTime();
  return true;
}

static bool hasNops = false;

void tpal_simulated_register_nops() {
  hasNops = true;
  Edition::advance();
}

bool tpal::hasTwins() { return hasNops; }
bool tpal::rollForward(uintptr_t &) { return rollForward(nullptr); }
uintptr_t tpal::getAddress(void *) { return 0; }

bool tpal::rollForward(void *) {
  tpal_simulated_in_twin = hasTwins();
  return hasTwins();
}

namespace {
class VirtualTicker final : public Ticker {
public:
  explicit VirtualTicker(Nanoseconds period) {
    core.tickPeriod = period * kNanosecond;
  }

private:
  void arm() override { set(Engine::get().getTime() + core.tickPeriod); }
  void disarm() override { set(kNever); }

  void set(Picoseconds time) {
    core.tickAt = time;
    // It takes a system call.
    Engine::get().spend(Engine::get().costs.yield);
  }

  Core &core = Engine::get().getCore();
};
} // namespace

std::unique_ptr<Ticker> tpal::createTimerTicker(Nanoseconds period,
                                                std::string &) {
  return std::make_unique<VirtualTicker>(period);
}

std::unique_ptr<Ticker> tpal::createPapiTicker(Nanoseconds period,
                                               std::string &error) {
  return createTimerTicker(period, error);
}

std::string tpal::checkTimer() { return ""; }
std::string tpal::checkPapi() { return ""; }
