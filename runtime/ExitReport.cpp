//===- ExitReport.cpp - What is printed at exit ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Failure.h"
#include "Pool.h"
#include "Rollforward.h"
#include "Worker.h"

#include <cinttypes>
#include <cstdio>
#include <cstdlib>

using namespace tpal;

static uint64_t sum(Counter Counters::*counter) {
  uint64_t total = 0;
  for (Worker *worker : Pool::getAllWorkers())
    total += (worker->getCounters().*counter).get();
  return total;
}

static void printStats() {
  std::fprintf(stderr,
               "tpal: workers=%u beats=%" PRIu64 " promotions=%" PRIu64
               " steals=%" PRIu64 " rollforwards=%" PRIu64 "\n",
               Settings::get().workers, sum(&Counters::beats),
               sum(&Counters::promotions), sum(&Counters::steals),
               sum(&Counters::rollforwards) + countSignalledRollforwards());
}

__attribute__((destructor)) static void reportAtExit() {
  // Where both streams go to one file, the program's output comes first.
  if (std::getenv("TPAL_STATS") && Settings::get().printStats) {
    std::fflush(stdout);
    printStats();
  }
  // A host that knows nothing of our errors, such as mlir-runner, must not
  // pass a failed assertion off as a success.
  if (const char *error = getUntakenError()) {
    std::fflush(nullptr);
    std::fprintf(stderr, "%s\n", error);
    std::_Exit(1);
  }
}
