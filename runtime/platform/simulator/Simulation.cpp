//===- Simulation.cpp - One run on virtual cores --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "host/Counters.h"
#include "host/Settings.h"
#include "host/ThreadPool.h"
#include "host/ThreadText.h"
#include "platform/simulator/Engine.h"
#include "recording/Recording.h"
#include "tpal/simulator.h"

using namespace tpal;
using namespace tpal::simulator;

static const ThreadText refusal, words, json;
static std::atomic<bool> isRunning{false};

/// Ends the pool, so that the next simulation starts as this one did.
static void destroyPool() {
  ThreadPool::get().shutDown();
  saveRecording(/*isExiting=*/false);
  delete ThreadPool::abandon();
  restartRecording(/*isForked=*/false);
  Settings::stopRecording();
}

static void useCores(unsigned count, const Costs &costs) {
  Settings::set("TPAL_NUM_THREADS", std::to_string(count));
  Engine::replace(std::make_unique<Engine>(count, costs));
}

const char *tpal_check_simulation(const tpal_simulation *simulation) {
  if (simulation->cores < 1 || simulation->cores > TPAL_MAX_SIMULATED_CORES)
    return refusal.keep("the simulator has from 1 to " +
                        std::to_string(TPAL_MAX_SIMULATED_CORES) + " cores");
  std::string error = Costs().change(simulation->costs);
  return error.empty() ? nullptr : refusal.keep(std::move(error));
}

const char *tpal_begin_simulation(const tpal_simulation *simulation) {
  if (const char *error = tpal_check_simulation(simulation))
    return error;
  if (isRunning.exchange(true))
    return "a simulation is already running";

  // A module's destructor may have run a kernel since the last one.
  Settings::stopRecording();
  destroyPool();
  if (*simulation->trace) {
    std::string error = Settings::set("TPAL_TRACE", simulation->trace);
    if (!error.empty()) {
      isRunning = false;
      return refusal.keep(std::move(error));
    }
  }
  Costs costs;
  costs.change(simulation->costs);
  useCores(simulation->cores, costs);
  return nullptr;
}

void tpal_end_simulation() {
  Engine &engine = Engine::get();
  Picoseconds time = engine.getElapsed();
  engine.ledger.begin(engine.getCore().page, Activity::Asleep,
                      engine.getTime());
  if (Settings::get().printStats)
    printStats();
  // Each thread enters its last stretch as it ends.
  destroyPool();
  words.keep(engine.ledger.describe(engine.numCores, time, /*asJson=*/false));
  json.keep(engine.ledger.describe(engine.numCores, time, /*asJson=*/true));
  useCores(1, Costs());
  isRunning = false;
}

const char *tpal_describe_simulation(bool asJson) {
  return (asJson ? json : words).get();
}
