//===- Counters.cpp - What the runtime has done ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "host/Counters.h"

#include "host/ThreadPool.h"
#include "host/ThreadState.h"
#include "tpal/tpal.h"

#include <cstdio>

using namespace tpal;

template <Counter Counters::*Field>
static Counter &getOfScheduler(Desk &desk) {
  return desk.counters.*Field;
}

template <Counter ThreadState::*Field>
static Counter &getOfThread(Desk &desk) {
  return ThreadState::from(desk).*Field;
}

namespace {
struct NamedCounter {
  const char *name;
  Counter &(*get)(Desk &);
};
} // namespace

static constexpr NamedCounter kCounters[] = {
    {"beats", getOfThread<&ThreadState::beats>},
    {"promotions", getOfScheduler<&Counters::promotions>},
    {"steals", getOfScheduler<&Counters::steals>},
    {"rollforwards", getOfThread<&ThreadState::rollforwards>},
    {"signals", getOfThread<&ThreadState::signals>},
    {"refunds", getOfScheduler<&Counters::refunds>},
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
      for (Desk *desk : ThreadPool::getAllDesks())
        total += counter.get(*desk).get();
  return total;
}

void tpal_reset_counters() {
  for (Desk *desk : ThreadPool::getAllDesks())
    for (const NamedCounter &counter : kCounters)
      counter.get(*desk).reset();
}

void tpal::printStats() {
  // Where both streams go to one file, the program's output comes first.
  std::fflush(stdout);
  // One write, since several processes may share the stream.
  std::string line = "tpal: workers=" + std::to_string(tpal_get_num_workers());
  for (const NamedCounter &counter : kCounters)
    line += std::string(" ") + counter.name + "=" +
            std::to_string(tpal_get_counter(counter.name));
  std::fprintf(stderr, "%s\n", line.c_str());
}
