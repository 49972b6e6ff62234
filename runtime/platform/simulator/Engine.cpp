//===- Engine.cpp - Virtual cores -----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "platform/simulator/Engine.h"

#include "tpal/simulator.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>

using namespace tpal;
using namespace tpal::simulator;

// NOLINTBEGIN(readability-identifier-naming)
int64_t tpal_simulated_fuel = 0;
uint8_t tpal_simulated_in_twin = 0;
// NOLINTEND(readability-identifier-naming)

Engine *Engine::instance = new Engine(1, Costs());

Engine::Engine(unsigned numCores, const Costs &costs)
    : numCores(numCores), costs(costs),
      core(cores.emplace_back(std::make_unique<Core>()).get()) {
  ledger.begin(core->page, Activity::Running, time);
}

void Engine::replace(std::unique_ptr<Engine> next) {
  delete std::exchange(instance, next.release());
  tpal_simulated_fuel = tpal_simulated_in_twin = 0;
}

void Engine::checkThread() const {
  if (pthread_equal(pthread_self(), owner) || numCores == 1)
    return;
  std::fputs("tpal: error: only one thread of a simulated program may call "
             "kernels\n",
             stderr);
  std::_Exit(1);
}

void Engine::chargeForCode() {
  int64_t burnt =
      std::exchange(fuel, tpal_simulated_fuel) - tpal_simulated_fuel;
  if (burnt == 0)
    return;
  Picoseconds work = burnt / kNanosecond * costs.code +
                     burnt % kNanosecond * costs.code / kNanosecond;
  time += work;
  ledger.addWork(core->page, work);
}

void Engine::refuel() {
  constexpr Picoseconds kLongest = kMillisecond * kNanosecond;
  Picoseconds stop = std::min({deadline, core->signalAt, core->tickAt});
  Picoseconds room = std::clamp<Picoseconds>(stop - time, -1, kLongest);
  tpal_simulated_fuel = fuel =
      costs.code == kNanosecond ? room : room * kNanosecond / costs.code;
}

void Engine::resume(Core &other, Picoseconds start) {
  other.turn = ++numTurns;
  if (start == kNever)
    return;
  turns.push({start, other.turn, other.number});
  deadline = std::min(deadline, start + kSlack);
}

void Engine::suspendUntil(Picoseconds end) {
  chargeForCode();
  resume(*core, end);
  for (;; turns.pop()) {
    if (turns.empty()) {
      std::fputs("tpal: error: every simulated core is asleep\n", stderr);
      std::abort();
    }
    const Core *next = cores[turns.top().core].get();
    if (next && next->turn == turns.top().serial)
      break;
  }

  Core &last = *std::exchange(core, cores[turns.top().core].get());
  time = turns.top().start;
  turns.pop();
  deadline = turns.empty() ? kNever : turns.top().start + kSlack;
  last.isInTwin = std::exchange(tpal_simulated_in_twin, core->isInTwin);
  refuel();
  if (core != &last)
    last.fibre.switchTo(core->fibre);
  else
    tpal_simulated_in_twin = last.isInTwin;
}

void Engine::live() {
  Engine &engine = get();
  Core &own = engine.getCore();
  engine.ledger.begin(own.page, own.idling, engine.getTime());
  own.run(own.argument);
  engine.ledger.end(own.page, engine.getTime());
  own.hasEnded = true;
  own.ended.post();
  engine.suspendUntil(kNever);
  std::abort();
}

Core *Engine::start(size_t stackSize, void (*run)(void *), void *argument) {
  size_t number =
      std::find(cores.begin(), cores.end(), nullptr) - cores.begin();
  auto added = std::make_unique<Core>();
  if (number == kMaxThreads || !added->fibre.prepare(stackSize, live))
    return nullptr;
  added->number = number;
  added->run = run;
  added->argument = argument;
  resume(*added, getTime() + costs.wake);
  refuel();
  cores.resize(std::max(cores.size(), number + 1));
  return (cores[number] = std::move(added)).get();
}
