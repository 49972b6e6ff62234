//===- CreditsTest.cpp - The bound on promotions --------------------------===//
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

#include "scheduler/Credits.h"
#include "Loop.h"
#include "tpal/tpal.h"

#include "gtest/gtest.h"

#include <vector>

using namespace tpal;
using namespace tpal::test;

TEST(Credits, AreEarnedOnePerPeriodUpToTheCap) {
  constexpr Nanoseconds kPeriod = 3600'000 * kMillisecond;
  EXPECT_FALSE(Credits(0, now()).available(kPeriod));

  Credits recent(0, now() - 3 * kPeriod);
  ASSERT_TRUE(recent.available(kPeriod));
  EXPECT_EQ(recent.getBalance(), 3U);

  Credits old(0, now() - 1000 * kPeriod);
  ASSERT_TRUE(old.available(kPeriod));
  EXPECT_EQ(old.getBalance(), Credits::kCap);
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
};

struct WorkBound : testing::TestWithParam<Workload> {
  static constexpr unsigned kWorkers = 4;
  /// So long that only the first bank and the refunds count.
  static constexpr double kLongestPeriodUs = 1e7;

  void TearDown() override {
    tpal_set_heartbeat("demand");
    tpal_set_period_us(usualPeriodUs);
  }

  /// Runs `workload` on new threads, and returns what the credits allow it.
  static uint64_t measureAllowance(const Workload &workload, const char *source,
                                   double periodUs) {
    EXPECT_FALSE(tpal_set_num_workers(kWorkers) || tpal_set_heartbeat(source) ||
                 tpal_set_period_us(periodUs));
    tpal_reset_counters();
    Nanoseconds start = now();
    std::vector<std::thread> callers(workload.numCallers);
    for (std::thread &caller : callers)
      caller = std::thread(workload.run);
    for (std::thread &caller : callers)
      caller.join();
    // No thread can have run for longer than this took.
    Nanoseconds running = (now() - start) * (callers.size() + kWorkers - 1);

    uint64_t refunds = tpal_get_counter("refunds");
    EXPECT_LE(refunds, tpal_get_counter("steals"));
    return Credits::kCap * callers.size() + refunds +
           running / static_cast<Nanoseconds>(periodUs * kMicrosecond);
  }

  const double usualPeriodUs = tpal_get_period_us();
};
} // namespace

TEST_P(WorkBound, Holds) {
  for (double periodUs : {kLongestPeriodUs, 1000.0, 30.0}) {
    uint64_t allowed = measureAllowance(GetParam(), "demand", periodUs);
    EXPECT_LE(tpal_get_counter("promotions"), allowed) << periodUs;
    // Each caller can spend at least the halves that it keeps of its bank.
    EXPECT_GE(tpal_get_counter("promotions"), 8 * GetParam().numCallers);
  }
}

TEST_P(WorkBound, FailsWithoutCredits) {
  uint64_t allowed = measureAllowance(GetParam(), "every:1", kLongestPeriodUs);
  EXPECT_GT(tpal_get_counter("promotions"), allowed);
}

INSTANTIATE_TEST_SUITE_P(
    , WorkBound,
    testing::Values(Workload{"TinyRegions", runTinyRegions, 1},
                    Workload{"DeepRecursion", runDeepRecursion, 1},
                    Workload{"NestedRegions", runNestedRegions, 1},
                    Workload{"FailingCalls", runFailingCalls, 1},
                    Workload{"SeveralCallers", runTinyRegions, 3},
                    Workload{"SeveralFailingCallers", runFailingCalls, 3}),
    [](const auto &info) { return info.param.name; });

using Refunds = WorkBound;

TEST(Credits, RefundsWhatRanBesideItsParent) {
  EXPECT_FALSE(Credits::earnsRefund(/*stolenFor=*/0, /*waitedFor=*/0));
  EXPECT_FALSE(Credits::earnsRefund(500, 0));
  EXPECT_TRUE(Credits::earnsRefund(1500, 300));
  EXPECT_FALSE(Credits::earnsRefund(1500, 1200));
  EXPECT_TRUE(Credits::earnsRefund(Credits::kLongTask, kMillisecond));
}

TEST_F(Refunds, KeepCoarseRegionsParallelBeyondTheBank) {
  auto run = [] {
    auto work = [](uint64_t i) {
      std::this_thread::sleep_for(std::chrono::microseconds(10));
      return meet(i);
    };
    for (unsigned region = 0; region < Credits::kCap + 50; ++region)
      ASSERT_EQ(sum({work, 0, 2, /*isPestered=*/true}), 2U);
  };
  uint64_t allowed = measureAllowance({"", run, 1}, "demand", kLongestPeriodUs);
  EXPECT_EQ(tpal_get_counter("promotions"), Credits::kCap + 50);
  EXPECT_EQ(tpal_get_counter("refunds"), Credits::kCap + 50);
  EXPECT_LE(tpal_get_counter("promotions"), allowed);
}
