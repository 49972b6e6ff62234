//===- WorkBoundTest.cpp - The bound on promotions ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Every loop here calls for a beat at every point, which is the most that
// thieves could make it do. No test depends on how fast the machine is: a slow
// one only raises the bound.
//
//===----------------------------------------------------------------------===//

#include "Loop.h"
#include "scheduler/Promoter.h"
#include "tpal/tpal.h"

#include "gtest/gtest.h"

#include <vector>

using namespace tpal;
using namespace tpal::test;

TEST(Credits, AreEarnedOnePerPeriodUpToTheCap) {
  constexpr Nanoseconds kPeriod = 30 * kMicrosecond;
  Credits credits(/*start=*/0);
  credits.charge(Credits::kCap);
  EXPECT_FALSE(credits.available(kPeriod - 1, kPeriod));
  EXPECT_EQ(credits.getNextEarning(kPeriod), kPeriod);

  int64_t numLosses = 0;
  for (; credits.available(1000 * kPeriod, kPeriod); ++numLosses)
    credits.charge(1);
  EXPECT_EQ(numLosses, Credits::kCap);
}

TEST(Credits, ALargeLossLeavesAShortDebt) {
  Credits credits(/*start=*/0);
  credits.charge(kSecond);
  EXPECT_FALSE(credits.available(1, /*period=*/1));
  EXPECT_TRUE(credits.available(4, /*period=*/1));
}

static void runTinyRegions() {
  for (int region = 0; region < 10000; ++region)
    ASSERT_EQ(sum({identity, 0, 4, /*isPestered=*/true}), 6U);
}

static void runDeepRecursion() {
  constexpr unsigned kLevels = 500;
  auto one = [](uint64_t) -> uint64_t { return 1; };
  // Each level above the first bush adds another.
  ASSERT_EQ(sum({one, 0, 2, /*isPestered=*/true, kLevels}),
            (kLevels - Loop::kBushLevels + 1) << (Loop::kBushLevels + 1));
}

static void runNestedRegions() {
  auto inner = [](uint64_t) { return sum({identity, 0, 4, true}); };
  ASSERT_EQ(sum({inner, 0, 10000, /*isPestered=*/true}), 60000U);
}

static void runFailingCalls() {
  auto call = [](tpal_worker *, tpal_mark *, void *) {
    auto body = [](uint64_t i) -> uint64_t {
      if (i == 15)
        tpal_fail("fifteen");
      return 0;
    };
    sum({body, 0, 20, /*isPestered=*/true});
  };
  for (int round = 0; round < 2000; ++round) {
    tpal_try(call, nullptr);
    ASSERT_STREQ(tpal_take_error(), "fifteen");
  }
}

namespace {
struct Workload {
  const char *name;
  void (*run)();
  unsigned numCallers;
  /// Of each caller.
  unsigned numRegions;
};

struct WorkBound : testing::TestWithParam<Workload> {
  static constexpr unsigned kWorkers = 4;
  /// So long that only the first bank counts.
  static constexpr double kLongestPeriodUs = 1e7;

  void TearDown() override {
    tpal_set_num_workers(usualWorkers);
    tpal_set_period_us(usualPeriodUs);
  }

  /// Runs `workload` on new threads, and returns the time that it took.
  static Nanoseconds run(const Workload &workload, unsigned workers,
                         double periodUs) {
    EXPECT_FALSE(tpal_set_num_workers(workers) || tpal_set_period_us(periodUs));
    tpal_reset_counters();
    Nanoseconds start = now();
    std::vector<std::thread> callers(workload.numCallers);
    for (std::thread &caller : callers)
      caller = std::thread(workload.run);
    for (std::thread &caller : callers)
      caller.join();
    return now() - start;
  }

  const int usualWorkers = tpal_get_num_workers();
  const double usualPeriodUs = tpal_get_period_us();
};
} // namespace

TEST_P(WorkBound, Holds) {
  const Workload &workload = GetParam();
  for (double periodUs : {kLongestPeriodUs, 30.0, 0.1}) {
    // No thread can have run for longer than this took.
    Nanoseconds running = run(workload, kWorkers, periodUs) *
                          (workload.numCallers + kWorkers - 1);
    uint64_t regions = uint64_t{workload.numRegions} * workload.numCallers;
    EXPECT_LE(tpal_get_counter("promotions"),
              regions * (kWorkers - 1) + running / Promoter::kPace +
                  /*log2(kWorkers)=*/2 * running / Credits::kStealCost);
    EXPECT_GE(tpal_get_counter("promotions"), workload.numCallers);
  }
}

INSTANTIATE_TEST_SUITE_P(
    , WorkBound,
    testing::Values(Workload{"TinyRegions", runTinyRegions, 1, 10000},
                    Workload{"DeepRecursion", runDeepRecursion, 1, 1},
                    Workload{"NestedRegions", runNestedRegions, 1, 10001},
                    Workload{"FailingCalls", runFailingCalls, 1, 2000},
                    Workload{"SeveralCallers", runTinyRegions, 3, 10000},
                    Workload{"SeveralFailingCallers", runFailingCalls, 3,
                             2000}),
    [](const auto &info) { return info.param.name; });

using Losses = WorkBound;

TEST_F(Losses, AreBoundedByTheCredits) {
  // Each of these regions has one task, which either pays or costs a credit.
  auto runPairs = [] {
    for (int region = 0; region < 10000; ++region)
      ASSERT_EQ(sum({identity, 0, 2, /*isPestered=*/true}), 1U);
  };
  Nanoseconds time = run({"", runPairs, 1, 0}, 2, kLongestPeriodUs);
  uint64_t earned =
      time / static_cast<Nanoseconds>(kLongestPeriodUs * kMicrosecond);
  EXPECT_LE(tpal_get_counter("promotions"),
            Credits::kCap + earned + tpal_get_counter("refunds"));
  EXPECT_GT(tpal_get_counter("promotions"), 0U);
}

TEST_F(Losses, LeaveCoarseRegionsParallelBeyondTheBank) {
  auto runCoarse = [] {
    auto work = [](uint64_t i) {
      std::this_thread::sleep_for(std::chrono::microseconds(10));
      return meet(i);
    };
    for (unsigned region = 0; region < Credits::kCap + 50; ++region)
      ASSERT_EQ(sum({work, 0, 2, /*isPestered=*/true}), 2U);
  };
  run({"", runCoarse, 1, 0}, kWorkers, kLongestPeriodUs);
  EXPECT_EQ(tpal_get_counter("promotions"), Credits::kCap + 50);
  EXPECT_EQ(tpal_get_counter("refunds"), Credits::kCap + 50);
}
