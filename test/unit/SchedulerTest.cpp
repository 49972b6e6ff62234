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

#include "Loop.h"
#include "beats/PingThread.h"
#include "host/Failure.h"
#include "host/ThreadState.h"
#include "tpal/tpal.h"

#include "gtest/gtest.h"

#include <thread>

using namespace tpal;
using namespace tpal::test;
using namespace std::chrono_literals;

namespace {
struct Scheduler : testing::Test {
  static void SetUpTestSuite() { tpal_set_num_workers(3); }
};
} // namespace

static uint64_t countPromotions() {
  return ThreadState::getCurrent()
      ->getWorker()
      .getDesk()
      .counters.promotions.get();
}

/// Runs two iterations, each of which waits for the other to start.
static bool runsTwoIterationsAtOnce() {
  // They have no points, so the loop needs a credit on entry.
  std::this_thread::sleep_for(1ms);
  if (ThreadState *thread = ThreadState::getCurrent())
    waitUntil([&] { return !thread->getWorker().isWaitingForCredit(); });
  return sum(2, meet) == 2;
}

TEST_F(Scheduler, ParksWhenIdleAndWakesForWork) {
  ASSERT_TRUE(runsTwoIterationsAtOnce());
  waitUntil([] {
    std::clock_t before = std::clock();
    std::this_thread::sleep_for(50ms);
    return std::clock() - before < CLOCKS_PER_SEC / 1000;
  });
  EXPECT_TRUE(runsTwoIterationsAtOnce());
}

TEST_F(Scheduler, TinyRegionsDoNotStarveALaterCoarseOne) {
  for (int region = 0; region < 100000; ++region)
    ASSERT_EQ(sum(2, identity), 1U);

  EXPECT_TRUE(runsTwoIterationsAtOnce());
}

TEST_F(Scheduler, AWorkerThatStallsInABeatIsAskedAgain) {
  auto region = [](tpal_worker *worker, tpal_mark *older, void *) {
    // As if it lost its core for so long that the whole pool has parked.
    auto stall = [](tpal_worker *worker, tpal_mark *mark) {
      forkLoop(worker, &mark->record, {identity, 0, 0});
      std::this_thread::sleep_for(200ms);
      return TPAL_PROMOTED_SOME;
    };
    tpal_mark mark{reinterpret_cast<uintptr_t>(older), stall, nullptr, nullptr,
                   0};
    tpal_beat(worker, &mark);
    EXPECT_NE(mark.record, nullptr);
    waitUntil([&] { return readFlag(worker) == TPAL_FLAG_ANY_POINT; });
    joinLoops(worker, older, mark.record);
  };
  // A new caller has credits.
  tpal_site site{region, "", "", 0, 0, 0};
  std::thread([&] { tpal_run(&kDescriptor, &site, nullptr); }).join();
}

TEST_F(Scheduler, AFullDequeCostsOnlyParallelism) {
  constexpr uint64_t kTasks = 5000;
  static std::atomic<bool> forked;
  auto forkMany = [](tpal_worker *worker, tpal_mark *mark, void *total) {
    // Thieves are held up by their first task, so the deque must overflow.
    auto body = [](uint64_t i) -> uint64_t {
      waitUntil([] { return forked.load(); });
      return i;
    };
    tpal_join_record record = nullptr;
    for (uint64_t i = 0; i < kTasks; ++i)
      forkLoop(worker, &record, {body, i, i + 1});
    forked = true;
    *static_cast<uint64_t *>(total) = joinLoops(worker, mark, record);
  };
  uint64_t total = 0;
  tpal_site site{forkMany, "", "", 0, 0, 0};
  tpal_run(&kDescriptor, &site, &total);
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

TEST_F(Scheduler, AJoinRepeatsAnAlertThatWasMissed) {
  static std::atomic<bool> started;
  auto missAlert = [](tpal_worker *worker, tpal_mark *mark, void *) {
    started = true;
    auto isAlerted = [&] { return readFlag(worker) == TPAL_FLAG_ANY_POINT; };
    BeatFlag &flag = ThreadState::from(worker).getPacemaker().getFlag();
    waitUntil([] { return hasFailed(getCurrentCall()); });
    // In this state no idle worker asks for a beat.
    for (int round = 0; round < 2; ++round) {
      flag.set(TPAL_FLAG_LOOP_ENTRY);
      waitUntil(isAlerted);
    }
  };
  static tpal_site child{missAlert, "", "", 0, 0, 0};
  auto forkAndFail = [](tpal_worker *worker, tpal_mark *, void *) {
    tpal_join_record record = nullptr;
    tpal_fork(worker, &record, &child, tpal_closure_alloc(worker, 0));
    waitUntil([] { return started.load(); });
    tpal_fail("parent");
  };
  static tpal_site region{forkAndFail, "", "", 0, 0, 0};
  started = false;
  tpal_try([](tpal_worker *, tpal_mark *,
              void *) { tpal_run(&kDescriptor, &region, nullptr); },
           nullptr);
  EXPECT_STREQ(tpal_take_error(), "parent");
}

TEST_F(Scheduler, AThiefFreesWhatItsCallListed) {
  static void *buffer;
  auto count = [](tpal_worker *, tpal_mark *, void *) {
    static const std::thread::id caller = std::this_thread::get_id();
    static std::atomic<bool> isTaken;
    buffer = tpal_alloc(8);
    sum(UINT64_MAX, [](uint64_t) -> uint64_t {
      if (std::this_thread::get_id() == caller || isTaken.exchange(true))
        return 0;
      int64_t wasListed = tpal_heap_take(buffer);
      tpal_free(buffer);
      tpal_fail_with("{}: ", "listed {} of {}", wasListed, int64_t{1});
    });
  };
  tpal_try(count, nullptr);
  EXPECT_STREQ(tpal_take_error(), "{}: listed 1 of 1");
}

TEST_F(Scheduler, RefusesAnotherABIVersion) {
  auto runNewer = [](tpal_worker *, tpal_mark *, void *) {
    tpal_descriptor newer = kDescriptor;
    ++newer.abi_version;
    tpal_run(&newer, getSite<runLoop>(), nullptr);
  };
  tpal_try(runNewer, nullptr);
  EXPECT_STREQ(
      tpal_take_error(),
      "tpal: error: this kernel was compiled for version 2 of the runtime's "
      "ABI, but this runtime has version 1; compile it again");
}

TEST(Pacemaker, StartsANewSourceInTheFirstKernel) {
  Pool pool;
  PingThread pingThread(pool);
  Pacemaker pacemaker;
  Settings settings;
  for (BeatSource source : {BeatSource::Demand, BeatSource::Ping}) {
    settings.source = source;
    pacemaker.connect(settings, /*hasThieves=*/true, /*isPoolThread=*/false,
                      pingThread);
    pacemaker.moveTo(Place::InKernel);
    // As when an asker has opened the gate.
    pacemaker.sync();
    EXPECT_EQ(pacemaker.wantsPings(), source == BeatSource::Ping);
    pacemaker.moveTo(Place::Outside);
  }
  pingThread.stop();
}
