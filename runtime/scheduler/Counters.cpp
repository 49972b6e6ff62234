//===- Counters.cpp - What the scheduler has done -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "scheduler/Counters.h"

#include "scheduler/Pool.h"
#include "scheduler/Worker.h"
#include "tpal/tpal.h"

using namespace tpal;

namespace {
struct NamedCounter {
  const char *name;
  Counter Counters::*field;
};
} // namespace

static constexpr NamedCounter kCounters[] = {
    {"beats", &Counters::beats},     {"promotions", &Counters::promotions},
    {"steals", &Counters::steals},   {"rollforwards", &Counters::rollforwards},
    {"signals", &Counters::signals}, {"refunds", &Counters::refunds},
};

const char *tpal_get_counter_name(int index) {
  return static_cast<size_t>(index) < std::size(kCounters)
             ? kCounters[index].name
             : nullptr;
}

uint64_t tpal_get_counter(const char *name) {
  uint64_t total = 0;
  for (const NamedCounter &counter : kCounters)
    if (name && std::string_view(name) == counter.name)
      for (Worker *worker : Pool::getAllWorkers())
        total += (worker->getCounters().*counter.field).get();
  return total;
}

void tpal_reset_counters() {
  for (Worker *worker : Pool::getAllWorkers())
    for (const NamedCounter &counter : kCounters)
      (worker->getCounters().*counter.field).reset();
}
