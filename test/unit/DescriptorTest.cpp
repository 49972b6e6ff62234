//===- DescriptorTest.cpp - The runtime obeys descriptors -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Variables are read once and demands only grow, so each case has a new
// process.
//
//===----------------------------------------------------------------------===//

#include "Loop.h"
#include "host/ThreadState.h"
#include "platform/Memory.h"

#include "gtest/gtest.h"

#include <functional>
#include <pthread.h>
#include <thread>

using namespace tpal;

static thread_local size_t numAllocations = 0;

// Tasks are the only over-aligned things that a running worker allocates. The
// linker wraps their `operator new`, since a sanitizer replaces it already.
void *allocate(size_t, std::align_val_t) asm("__real__ZnwmSt11align_val_t");
void *countAndAllocate(size_t,
                       std::align_val_t) asm("__wrap__ZnwmSt11align_val_t");

void *countAndAllocate(size_t size, std::align_val_t alignment) {
  ++numAllocations;
  return allocate(size, alignment);
}

static constexpr size_t kKb = 1024, kMb = kKb * kKb;

static constexpr tpal_descriptor kSmall = {
    TPAL_ABI_VERSION,  /*closure_bytes=*/200, /*deque_capacity=*/4,
    TPAL_DEQUE_OLDEST, /*task_pool=*/10,      /*stack_kb=*/256,
    /*full_stacks=*/0};

using Variables = std::initializer_list<std::pair<const char *, const char *>>;

/// Runs `body` in a new process, on two workers unless `variables` differ.
static void isolate(Variables variables, void (*body)()) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  auto run = [&] {
    setenv("TPAL_NUM_THREADS", "2", 1);
    for (auto [name, value] : variables)
      setenv(name, value, 1);
    body();
    const testing::TestResult &result =
        *testing::UnitTest::GetInstance()->current_test_info()->result();
    for (int part = 0; part < result.total_part_count(); ++part)
      std::cerr << result.GetTestPartResult(part);
    std::_Exit(result.Failed());
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "");
}

namespace {
/// Forks functions by hand, and joins them when it ends.
class Forks {
public:
  using Body = std::function<void(Forks &)>;

  static void runRegion(const tpal_descriptor &descriptor, Body body) {
    Body *closure = &body;
    tpal_run(&descriptor, test::getSite<runTask>(),
             static_cast<void *>(&closure));
  }

  void fork(Body &body, size_t closureSize = sizeof(Body *)) {
    void *closure = tpal_closure_alloc(worker, closureSize);
    *static_cast<Body **>(closure) = &body;
    tpal_fork(worker, &record, test::getSite<runTask>(), closure);
  }

  void join() {
    while (record)
      tpal_join(worker, mark, &record);
  }

private:
  Forks(tpal_worker *worker, tpal_mark *mark) : worker(worker), mark(mark) {}

  static void runTask(tpal_worker *worker, tpal_mark *mark, void *closure) {
    Forks forks(worker, mark);
    (**static_cast<Body **>(closure))(forks);
    forks.join();
  }

  tpal_worker *worker;
  tpal_mark *mark;
  tpal_join_record record = nullptr;
};
} // namespace

static void await(const std::atomic<bool> &flag) {
  while (!flag)
    std::this_thread::sleep_for(std::chrono::microseconds(100));
}

static void runOnThief(const tpal_descriptor &descriptor,
                       const Forks::Body &body) {
  std::atomic<bool> stolen{false};
  Forks::Body task = [&](Forks &forks) {
    stolen = true;
    body(forks);
  };
  Forks::runRegion(descriptor, [&](Forks &forks) {
    forks.fork(task);
    await(stolen);
  });
}

/// Returns the allocations that a thief makes for `count` unjoined forks.
static size_t countAllocations(const tpal_descriptor &descriptor, size_t count,
                               size_t closureSize) {
  size_t made = 0;
  Forks::Body nothing = [](Forks &) {};
  runOnThief(descriptor, [&](Forks &forks) {
    size_t before = numAllocations;
    for (size_t number = 0; number < count; ++number)
      forks.fork(nothing, closureSize);
    made = numAllocations - before;
  });
  return made;
}

static size_t measureThiefStack(const tpal_descriptor &descriptor) {
  size_t size = 0;
  runOnThief(descriptor, [&](Forks &) {
    pthread_attr_t attributes;
    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstacksize(&attributes, &size);
    pthread_attr_destroy(&attributes);
  });
  return size;
}

/// Forks ten tasks while the thief is busy, and returns those that it then
/// takes, in order.
static std::vector<int> recordSteals(const tpal_descriptor &descriptor) {
  std::vector<int> steals;
  std::atomic<bool> busy{false}, forked{false};
  std::thread::id caller = std::this_thread::get_id();
  Forks::Body hold = [&](Forks &) {
    busy = true;
    await(forked);
  };
  std::vector<Forks::Body> tasks(10);
  Forks::runRegion(descriptor, [&](Forks &forks) {
    forks.fork(hold);
    await(busy);
    for (size_t number = 0; number < tasks.size(); ++number) {
      tasks[number] = [&, number](Forks &) {
        if (std::this_thread::get_id() != caller)
          steals.push_back(number);
      };
      forks.fork(tasks[number]);
    }
    forked = true;
    // With beats off, this says whether the deque holds anything.
    while (ThreadState::getCurrent()->getWorker().getDesk().needsWatching())
      std::this_thread::yield();
  });
  return steals;
}

TEST(Descriptor, PooledTasksNeedNoAllocation) {
  isolate({}, [] {
    EXPECT_EQ(countAllocations(kSmall, 10, 200), 0U);
    EXPECT_EQ(countAllocations(kSmall, 10, 8), 0U);
    EXPECT_EQ(countAllocations(kSmall, 12, 200), 2U);
    EXPECT_EQ(countAllocations(kSmall, 3, 1000), 3U);

    tpal_descriptor larger = kSmall;
    larger.closure_bytes = 5000;
    larger.task_pool = 50;
    EXPECT_EQ(countAllocations(larger, 50, 5000), 0U);
    EXPECT_EQ(countAllocations(kSmall, 10, 200), 0U);
  });
}

TEST(Descriptor, ThePoolCanBeOverridden) {
  isolate({{"TPAL_TASK_POOL", "0"}},
          [] { EXPECT_EQ(countAllocations(kSmall, 10, 200), 10U); });
}

TEST(Descriptor, TheClosureSizeCanBeOverridden) {
  isolate({{"TPAL_CLOSURE_BYTES", "0"}},
          [] { EXPECT_EQ(countAllocations(kSmall, 10, 200), 10U); });
}

TEST(Descriptor, SetsTheDeque) {
  isolate({{"TPAL_HEARTBEAT", "off"}}, [] {
    tpal_descriptor descriptor = kSmall;
    descriptor.deque_policy = TPAL_DEQUE_NEWEST;
    EXPECT_EQ(recordSteals(descriptor), (std::vector{3, 0, 1, 2}));
    descriptor.deque_policy = TPAL_DEQUE_OLDEST;
    descriptor.deque_capacity = 5;
    EXPECT_EQ(recordSteals(descriptor), (std::vector{0, 1, 2, 3, 4}));
  });
}

TEST(Descriptor, TheDequeCanBeOverridden) {
  isolate({{"TPAL_HEARTBEAT", "off"},
           {"TPAL_DEQUE_CAPACITY", "2"},
           {"TPAL_DEQUE_POLICY", "newest"}},
          [] { EXPECT_EQ(recordSteals(kSmall), (std::vector{1, 0})); });
}

TEST(Descriptor, StacksGrowForALaterModule) {
  isolate({}, [] {
    size_t first = measureThiefStack(kSmall);
    EXPECT_GE(first, 256 * kKb);
    EXPECT_LT(first, 512 * kKb);

    // The same address, as when one module is loaded in place of another.
    tpal_descriptor descriptor = kSmall;
    descriptor.stack_kb = 2048;
    EXPECT_GE(measureThiefStack(descriptor), 2 * kMb);
    descriptor.full_stacks = 1;
    EXPECT_GE(measureThiefStack(descriptor), chooseWorkerStackSize() + 2 * kMb);
  });
}

TEST(Descriptor, StacksGrowForALaterCaller) {
  isolate({}, [] {
    static tpal_descriptor recursive = kSmall;
    recursive.full_stacks = 4;
    EXPECT_GE(measureThiefStack(recursive), 32 * kMb);

    auto call = [](void *) {
      EXPECT_GE(measureThiefStack(recursive), 256 * kMb);
    };
    pthread_t caller;
    ASSERT_EQ(startThread(caller, ThreadKind::Worker, 64 * kMb, call, nullptr),
              0);
    pthread_join(caller, nullptr);
  });
}

TEST(Descriptor, TheStackCanBeOverridden) {
  isolate({{"TPAL_STACK_KB", "1024"}}, [] {
    tpal_descriptor recursive = kSmall;
    recursive.full_stacks = 4;
    size_t size = measureThiefStack(recursive);
    EXPECT_GE(size, kMb);
    EXPECT_LT(size, 2 * kMb);
  });
}
