//===- Platform.cpp - Time, threads and synchronisation, simulated --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Platform.h"

#include "platform/Machine.h"
#include "platform/simulator/Engine.h"
#include "platform/simulator/Signals.h"

#include <algorithm>
#include <cerrno>

using namespace tpal;
using namespace tpal::simulator;

void simulator::access(const void *address, Access kind) {
  Engine &engine = Engine::get();
  engine.keepPace();
  engine.moveTo(engine.caches.accessOfRuntime(engine.getCore().number,
                                              engine.getTime(), address, kind));
}

void Semaphore::post() {
  Engine &engine = Engine::get();
  engine.keepPace();
  if (sleepers.empty()) {
    ++count;
    return;
  }
  Core &sleeper = *sleepers.front();
  sleepers.erase(sleepers.begin());
  Picoseconds sent = engine.getTime() + engine.costs.wakeCall;
  engine.resume(sleeper, std::max(sent, sleeper.sleptAt) + engine.costs.wake);
  engine.moveTo(sent);
}

bool Semaphore::waitFor(Nanoseconds time) {
  Engine &engine = Engine::get();
  // A thread's first region takes a lock.
  engine.checkThread();
  engine.keepPace();
  if (count != 0) {
    --count;
    return true;
  }
  Core &core = engine.getCore();
  sleepers.push_back(&core);
  core.sleptAt = engine.getTime();
  engine.ledger.begin(core.page, Activity::Asleep, core.sleptAt);
  engine.suspendUntil(time == kForEver
                          ? kNever
                          : core.sleptAt +
                                std::max<Nanoseconds>(time, 0) * kNanosecond);
  engine.ledger.end(core.page, engine.getTime());

  auto own = std::find(sleepers.begin(), sleepers.end(), &core);
  if (own == sleepers.end())
    return true;
  sleepers.erase(own);
  return false;
}

Nanoseconds tpal::now() {
  Engine &engine = Engine::get();
  engine.spend(engine.costs.clock);
  return getTimestamp();
}

Nanoseconds tpal::getTimestamp() {
  return Engine::get().getTime() / kNanosecond;
}

void tpal::relax() {
  Engine &engine = Engine::get();
  engine.spend(engine.costs.pause);
  takeSignals();
}

void tpal::yield() {
  Engine &engine = Engine::get();
  engine.spend(engine.costs.yield);
  takeSignals();
}

// Linux adds as much again as the runtime asks for.
void tpal::nap() { Semaphore().waitFor(100 * kMicrosecond); }

void tpal::reach(Milestone milestone, const void *subject) {
  Engine &engine = Engine::get();
  Ledger &ledger = engine.ledger;
  Ledger::Page &page = engine.getCore().page;
  engine.keepPace();
  switch (milestone) {
  case Milestone::RegionStart:
    return ledger.openRegion(*static_cast<const tpal_site *>(subject),
                             engine.getTime());
  case Milestone::RegionEnd:
    return ledger.closeRegion(page, engine.getTime());
  case Milestone::Fork:
    ledger.noteFork(page, subject);
    return engine.spend(engine.costs.fork);
  case Milestone::TaskStart:
    ledger.beginTask(page, subject, engine.getTime());
    return engine.spend(engine.costs.cold);
  case Milestone::WaitStart:
    return ledger.begin(page, Activity::Waiting, engine.getTime());
  case Milestone::TaskEnd:
  case Milestone::WaitEnd:
    return ledger.end(page, engine.getTime());
  }
}

unsigned tpal::countUsableCpus() { return Engine::get().numCores; }

ThreadId tpal::getThreadId() { return Engine::get().getCore().number; }

int tpal::startThread(ThreadId &thread, ThreadKind kind, size_t stackSize,
                      void (*run)(void *), void *argument) {
  Core *core = Engine::get().start(stackSize, run, argument);
  if (!core)
    return EAGAIN;
  if (kind == ThreadKind::Clock)
    core->idling = Activity::Asleep;
  thread = core->number;
  return 0;
}

void tpal::joinThread(ThreadId thread) {
  Core &core = Engine::get().getCore(thread);
  core.ended.wait();
  Engine::get().release(core);
}

bool tpal::tryToJoinThread(ThreadId thread) {
  bool hasEnded = Engine::get().getCore(thread).hasEnded;
  if (hasEnded)
    joinThread(thread);
  return hasEnded;
}
