//===- Checker.h - Runs scenarios under Relacy ------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_TEST_UNIT_MODEL_CHECKER_H
#define TPAL_TEST_UNIT_MODEL_CHECKER_H

#include "Platform.h"

#include <memory>
#include <optional>
#include <vector>

namespace tpal::model {

/// A few threads that use a protocol. One is made afresh for each execution.
struct Scenario {
  virtual ~Scenario() = default;
  virtual void run(unsigned thread) = 0;
  /// Called once every thread has returned.
  virtual void finish() {}
};

struct Check {
  const char *name;
  /// Two or three.
  unsigned numThreads;
  /// Every schedule with this many preemptions is tried, and then random ones.
  /// There is no number if even the schedules with none are too many.
  std::optional<unsigned> preemptions;
  std::unique_ptr<Scenario> (*create)();
};

template <typename Kind, auto... Arguments>
std::unique_ptr<Scenario> create() {
  return std::make_unique<Kind>(Arguments...);
}

std::vector<Check> getDequeChecks();
std::vector<Check> getDeskChecks();
std::vector<Check> getFlagChecks();
std::vector<Check> getWorkerChecks();
std::vector<Check> getWatchChecks();
std::vector<Check> getGateChecks();

inline void expect(bool holds, const char *what, Site site = {}) {
  if (!holds)
    rl::ctx().fail_test(what, rl::test_result_user_assert_failed, site);
}

} // namespace tpal::model

#endif // TPAL_TEST_UNIT_MODEL_CHECKER_H
