//===- SchedulerTest.cpp - The runtime, through its ABI -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// These run under the default heartbeat with three workers. The loop below is
// what the compiler generates, by hand.
//
//===----------------------------------------------------------------------===//

#include "Worker.h"
#include "tpal/tpal.h"

#include "gtest/gtest.h"

#include <thread>

using namespace tpal;
using namespace std::chrono_literals;

namespace {
/// Sums `body` over [begin, end).
struct Range {
  uint64_t sum, begin, end;
  uint64_t (*body)(uint64_t);
};

struct RangeMark : tpal_mark {
  uint64_t next, end;
  uint64_t (*body)(uint64_t);
};

struct Scheduler : testing::Test {
  static void SetUpTestSuite() { setenv("TPAL_NUM_THREADS", "3", 1); }
};
} // namespace

static constexpr tpal_descriptor kDescriptor = {
    TPAL_ABI_VERSION, sizeof(Range), 256, TPAL_DEQUE_OLDEST, 0, 0, 1};

static void sumRange(tpal_worker *worker, tpal_mark *older, void *closure);

static void forkRange(tpal_worker *worker, tpal_join_record *record,
                      Range range) {
  tpal_fork(worker, record, sumRange,
            new (tpal_closure_alloc(worker, sizeof(Range))) Range(range));
}

static tpal_promotion splitRange(tpal_worker *worker, tpal_mark *base) {
  auto *mark = static_cast<RangeMark *>(base);
  if (mark->next >= mark->end)
    return TPAL_PROMOTED_NOTHING;
  uint64_t middle = mark->next + (mark->end - mark->next) / 2;
  forkRange(worker, &mark->record, {0, middle, mark->end, mark->body});
  mark->end = middle;
  return TPAL_PROMOTED_SOME;
}

static void sumRange(tpal_worker *worker, tpal_mark *older, void *closure) {
  auto &range = *static_cast<Range *>(closure);
  RangeMark mark{
      {reinterpret_cast<uintptr_t>(older), splitRange, nullptr, nullptr, 0},
      0,
      range.end,
      range.body};
  auto &flag = *reinterpret_cast<std::atomic<uint8_t> *>(worker);
  for (uint64_t i = range.begin; i < mark.end; ++i) {
    mark.next = i + 1;
    if (flag & (i == range.begin ? 0xff : TPAL_FLAG_ANY_POINT))
      tpal_beat(worker, &mark);
    range.sum += range.body(i);
  }
  while (mark.record)
    range.sum +=
        static_cast<Range *>(tpal_join(worker, older, &mark.record))->sum;
}

static uint64_t sum(uint64_t count, uint64_t (*body)(uint64_t)) {
  Range range{0, 0, count, body};
  tpal_run(&kDescriptor, sumRange, &range);
  return range.sum;
}

static uint64_t identity(uint64_t i) { return i; }

static uint64_t countPromotions() {
  return Worker::getCurrent()->getCounters().promotions.get();
}

/// Waits for what should happen within milliseconds.
template <typename Predicate>
static bool eventually(Predicate holds) {
  for (int tries = 0; tries < 20000 && !holds(); ++tries)
    std::this_thread::sleep_for(1ms);
  return holds();
}

/// Runs two iterations, each of which waits for the other to start.
static bool runsTwoIterationsAtOnce() {
  // They have no points, so the loop needs a credit on entry.
  std::this_thread::sleep_for(1ms);
  if (Worker *worker = Worker::getCurrent())
    eventually([&] { return !worker->isWaitingForCredit(); });

  static std::atomic<int> started;
  started = 0;
  auto meet = [](uint64_t) -> uint64_t {
    ++started;
    return eventually([] { return started == 2; });
  };
  return sum(2, meet) == 2;
}

TEST_F(Scheduler, ParksWhenIdleAndWakesForWork) {
  ASSERT_TRUE(runsTwoIterationsAtOnce());
  EXPECT_TRUE(eventually([] {
    std::clock_t before = std::clock();
    std::this_thread::sleep_for(50ms);
    return std::clock() - before < CLOCKS_PER_SEC / 1000;
  }));
  EXPECT_TRUE(runsTwoIterationsAtOnce());
}

TEST_F(Scheduler, TinyRegionsDoNotStarveALaterCoarseOne) {
  for (int region = 0; region < 100000; ++region)
    ASSERT_EQ(sum(2, identity), 1U);

  EXPECT_TRUE(runsTwoIterationsAtOnce());
}

TEST_F(Scheduler, AFullDequeCostsOnlyParallelism) {
  constexpr uint64_t kTasks = 5000;
  static std::atomic<bool> forked;
  auto forkMany = [](tpal_worker *worker, tpal_mark *mark, void *total) {
    // Thieves are held up by their first task, so the deque must overflow.
    auto body = [](uint64_t i) -> uint64_t {
      return eventually([] { return forked.load(); }) ? i : 0;
    };
    tpal_join_record record = nullptr;
    for (uint64_t i = 0; i < kTasks; ++i)
      forkRange(worker, &record, {0, i, i + 1, body});
    forked = true;
    while (record)
      *static_cast<uint64_t *>(total) +=
          static_cast<Range *>(tpal_join(worker, mark, &record))->sum;
  };
  uint64_t total = 0;
  tpal_run(&kDescriptor, forkMany, &total);
  EXPECT_EQ(total, kTasks * (kTasks - 1) / 2);
}

TEST_F(Scheduler, CallersShareThePool) {
  auto call = [] {
    for (int round = 0; round < 200; ++round)
      ASSERT_EQ(sum(10001, identity), 50005000U);
    EXPECT_GT(countPromotions(), 0U);
  };
  std::thread first(call), second(call);
  call();
  first.join();
  second.join();
}

TEST_F(Scheduler, AFailureCancelsItsCallAndThePoolLivesOn) {
  // The loop would never end, and fails only on a thief.
  static const std::thread::id caller = std::this_thread::get_id();
  auto failOnThief = [](tpal_worker *, tpal_mark *, void *) {
    sum(UINT64_MAX, [](uint64_t) -> uint64_t {
      if (std::this_thread::get_id() != caller)
        tpal_fail("stolen");
      return 0;
    });
    ADD_FAILURE() << "the call went on after its failure";
  };
  for (int round = 0; round < 20; ++round) {
    tpal_try(failOnThief, nullptr);
    EXPECT_STREQ(tpal_take_error(), "stolen");
    EXPECT_EQ(tpal_take_error(), nullptr);
  }
  EXPECT_TRUE(runsTwoIterationsAtOnce());
}

TEST_F(Scheduler, CallDataReachesThieves) {
  static int data;
  auto count = [](tpal_worker *, tpal_mark *, void *) {
    static const std::thread::id caller = std::this_thread::get_id();
    sum(UINT64_MAX, [](uint64_t) -> uint64_t {
      if (std::this_thread::get_id() != caller)
        tpal_fail(tpal_get_call_data() == &data ? "same" : "other");
      return 0;
    });
  };
  tpal_set_call_data(&data);
  EXPECT_EQ(tpal_get_call_data(), nullptr);
  tpal_try(count, nullptr);
  EXPECT_STREQ(tpal_take_error(), "same");
}

TEST_F(Scheduler, RefusesAnotherABIVersion) {
  auto runNewer = [](tpal_worker *, tpal_mark *, void *) {
    tpal_descriptor newer = kDescriptor;
    ++newer.abi_version;
    tpal_run(&newer, sumRange, nullptr);
  };
  tpal_try(runNewer, nullptr);
  EXPECT_STREQ(
      tpal_take_error(),
      "tpal: error: this kernel was compiled for version 2 of the runtime's "
      "ABI, but this runtime has version 1; compile it again");
}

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
