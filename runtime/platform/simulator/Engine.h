//===- Engine.h - Virtual cores ---------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each thread of the runtime is a fibre with a clock of its own, and the one
// that is furthest behind runs. The program's code advances that clock by what
// it was metered at; the runtime's, by its atomics and milestones. Nothing
// depends on the real time or on an address, so every run is the same.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_PLATFORM_SIMULATOR_ENGINE_H
#define TPAL_RUNTIME_PLATFORM_SIMULATOR_ENGINE_H

#include "platform/simulator/Caches.h"
#include "platform/simulator/Fibre.h"
#include "platform/simulator/Ledger.h"

#include <memory>
#include <pthread.h>
#include <queue>

namespace tpal::simulator {

constexpr Picoseconds kNever = INT64_MAX;

/// A thread of the runtime, which has a core to itself.
struct Core {
  unsigned number = 0;
  Fibre fibre;
  Ledger::Page page;
  void (*run)(void *) = nullptr;
  void *argument = nullptr;
  /// What it does between tasks.
  Activity idling = Activity::Looking;
  bool hasEnded = false;
  Semaphore ended;

  /// Names its place in the queue; any other entry of its own is stale.
  uint64_t turn = 0;
  Picoseconds sleptAt = 0;

  Picoseconds signalAt = kNever, tickAt = kNever, tickPeriod = 0;
  bool isInTwin = false;
};

class Engine {
public:
  /// The calling thread becomes the first core.
  Engine(unsigned numCores, const Costs &costs);

  /// Outside a simulation, as in a module's constructor, this has one core.
  static Engine &get() { return *instance; }
  static void replace(std::unique_ptr<Engine> next);

  /// Ends the process unless this is the thread that all the cores run on.
  void checkThread() const;

  Core &getCore() { return *core; }
  Core &getCore(unsigned number) { return *cores[number]; }

  /// The running core's time.
  Picoseconds getTime() {
    chargeForCode();
    return time;
  }
  Picoseconds getElapsed() { return getTime() - kStart; }

  void spend(Picoseconds amount) { moveTo(getTime() + amount); }

  /// Spends time that one core would spend too.
  void work(Picoseconds amount) {
    spend(amount);
    ledger.addWork(core->page, amount);
  }

  /// Sets the running core's time, which must just have been read.
  void moveTo(Picoseconds later) {
    time = later;
    refuel();
  }

  /// Runs the other cores until none is far behind this one.
  void keepPace() {
    if (getTime() > deadline)
      suspendUntil(time);
  }

  /// Runs the others, until `end` or until one of them resumes this core.
  void suspendUntil(Picoseconds end);
  void resume(Core &other, Picoseconds start);

  /// Returns null if there is no room for another thread.
  Core *start(size_t stackSize, void (*run)(void *), void *argument);
  /// Forgets a thread that has ended.
  void release(Core &other) { cores[other.number].reset(); }

  const unsigned numCores;
  const Costs costs;
  Caches caches{costs};
  Ledger ledger;

private:
  /// No clock reads 0.
  static constexpr Picoseconds kStart = kSecond * kNanosecond;
  /// How far a core may run ahead of the slowest. A miss takes about as long.
  static constexpr Picoseconds kSlack = 100 * kNanosecond;

  struct Turn {
    bool operator<(const Turn &other) const {
      return std::pair(start, serial) > std::pair(other.start, other.serial);
    }

    Picoseconds start;
    uint64_t serial;
    unsigned core;
  };

  void chargeForCode();
  void refuel();
  [[noreturn]] static void live();

  std::vector<std::unique_ptr<Core>> cores;
  std::priority_queue<Turn> turns;
  uint64_t numTurns = 0;

  const pthread_t owner = pthread_self();
  Core *core;
  Picoseconds time = kStart, deadline = kNever;
  /// What `tpal_simulated_fuel` was when it was last set.
  int64_t fuel = 0;

  static Engine *instance;
};

} // namespace tpal::simulator

#endif // TPAL_RUNTIME_PLATFORM_SIMULATOR_ENGINE_H
