//===- Checker.cpp - Runs scenarios under Relacy --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   tpal-model-check PROTOCOL [RANDOM_EXECUTIONS]
//
// First the protocol's scenarios must pass as it is shipped. Then they run once
// for each ordering that it uses, with that one relaxed, and once without the
// assumption of runtime/platform/linux/Platform.h. A line for each says how
// that was caught.
//
//===----------------------------------------------------------------------===//

#include "Checker.h"

#include <algorithm>
#include <cstring>
#include <iostream>
#include <optional>
#include <set>
#include <string_view>
#include <tuple>

using namespace tpal;
using namespace tpal::model;

namespace {
/// An operation in the runtime that is not relaxed.
struct Ordering {
  std::string_view file;
  unsigned line;
  std::string_view function, operation;

  auto getKey() const { return std::tie(file, line, operation); }
  bool operator<(const Ordering &other) const {
    return getKey() < other.getKey();
  }
};
} // namespace

/// Relacy's `new` would count these as leaks of the execution that finds them.
static std::set<Ordering, std::less<>, rl::raw_allocator<Ordering>> orderings;
static std::optional<Ordering> relaxed;
static bool usesDelay = false, trustsDelay = true;

static const Check *current;
static Nanoseconds modelTime;

static rl::memory_order translate(std::memory_order order) {
  switch (order) {
  case std::memory_order_relaxed:
    return rl::mo_relaxed;
  case std::memory_order_consume:
  case std::memory_order_acquire:
    return rl::mo_acquire;
  case std::memory_order_release:
    return rl::mo_release;
  case std::memory_order_acq_rel:
    return rl::mo_acq_rel;
  case std::memory_order_seq_cst:
    break;
  }
  return rl::mo_seq_cst;
}

rl::memory_order model::chooseOrder(const Site &site, const char *operation,
                                    std::memory_order order) {
  if (order == std::memory_order_relaxed)
    return rl::mo_relaxed;
  Ordering here{std::strrchr(site.file_, '/') + 1, site.line_, site.func_,
                operation};
  if (relaxed)
    return relaxed->getKey() == here.getKey() ? rl::mo_relaxed
                                              : translate(order);
  orderings.insert(here);
  return translate(order);
}

void model::waitOutStores() {
  usesDelay = true;
  modelTime += kSecond;
  if (trustsDelay)
    rl::systemwide_fence(Site());
}

Nanoseconds tpal::now() { return modelTime; }

void tpal::relax(Site site) {
  modelTime += 10 * kMillisecond;
  yield(site);
}

namespace {
template <int NumThreads>
struct Suite : rl::test_suite<Suite<NumThreads>, NumThreads> {
  void before() {
    modelTime = kSecond;
    scenario = current->create();
  }
  void thread(unsigned index) { scenario->run(index); }
  void after() { scenario->finish(); }

  std::unique_ptr<Scenario> scenario;
};

struct Protocol {
  std::vector<Check> checks;
  /// The names of its own files, whose orderings are relaxed.
  std::vector<std::string_view> stems;
  /// How many random executions to try, unless the user says.
  uint64_t count = 20000;
};

struct Outcome {
  rl::test_result_e result = rl::test_result_success;
  uint64_t executions = 0;
  bool hasFailed() const { return result != rl::test_result_success; }
};
} // namespace

/// Tries `count` random executions, or without that, every bounded one. The
/// history of one that fails goes to `log`.
static Outcome search(const Check &check, std::optional<uint64_t> count,
                      std::ostream &log) {
  rl::ostringstream progress;
  rl::test_params params;
  params.output_stream = &log;
  params.progress_stream = &progress;
  params.search_type = count ? rl::sched_random : rl::sched_bound;
  params.iteration_count = count.value_or(0);
  params.context_bound = check.preemptions.value_or(0);
  params.execution_depth_limit = 50000;
  current = &check;
  if (check.numThreads == 2)
    rl::simulate<Suite<2>>(params);
  else
    rl::simulate<Suite<3>>(params);
  return {params.test_result, params.stop_iteration};
}

static bool passes(const Check &check, uint64_t count) {
  rl::ostringstream log;
  Outcome bounded;
  if (check.preemptions)
    bounded = search(check, std::nullopt, log);
  if (bounded.hasFailed() || search(check, count, log).hasFailed()) {
    std::cout << check.name << " FAILS\n" << log.str();
    return false;
  }
  std::cout << check.name << " passes " << bounded.executions << " bounded and "
            << count << " random executions\n";
  return true;
}

static void reportWeakened(const std::vector<Check> &checks, uint64_t count) {
  rl::ostringstream log;
  for (Check check : checks) {
    Outcome outcome = search(check, count, log);
    // Random schedules seldom let one thread get far ahead.
    if (!outcome.hasFailed() && check.preemptions) {
      check.preemptions = std::min(*check.preemptions, 1U);
      outcome = search(check, std::nullopt, log);
    }
    if (outcome.hasFailed()) {
      std::cout << ": caught by " << check.name << ", "
                << rl::test_result_str(outcome.result) << '\n';
      return;
    }
  }
  std::cout << ": survives\n";
}

static Protocol getProtocol(std::string_view name) {
  if (name == "deque")
    return {getDequeChecks(), {"Deque"}};
  if (name == "desk")
    return {getDeskChecks(), {"Desk", "Task"}};
  if (name == "flag")
    return {getFlagChecks(), {"BeatFlag"}};
  if (name == "watch")
    return {getWatchChecks(), {"Watch"}, 5000};
  if (name == "worker")
    return {getWorkerChecks(), {}, 5000};
  if (name == "gate")
    return {getGateChecks(), {"SignalGate"}};
  return {};
}

int main(int argc, char **argv) {
  std::cout << std::unitbuf;
  auto [checks, stems, usualCount] = getProtocol(argc > 1 ? argv[1] : "");
  uint64_t count = argc > 2 ? std::strtoull(argv[2], nullptr, 10) : usualCount;
  if (checks.empty() || count == 0) {
    std::cerr << "usage: " << argv[0]
              << " deque|desk|flag|watch|worker|gate [RANDOM_EXECUTIONS]\n";
    return 1;
  }
  for (const Check &check : checks)
    if (!passes(check, count))
      return 1;

  for (const Ordering &ordering : orderings) {
    std::string_view stem = ordering.file.substr(0, ordering.file.find('.'));
    if (std::find(stems.begin(), stems.end(), stem) == stems.end())
      continue;
    relaxed = ordering;
    std::cout << "relaxed " << ordering.operation << " in " << ordering.function
              << " (" << ordering.file << ":" << ordering.line << ")";
    reportWeakened(checks, usualCount);
  }
  relaxed.reset();
  if (usesDelay) {
    trustsDelay = false;
    std::cout << "stores that take any time";
    reportWeakened(checks, usualCount);
  }
}
