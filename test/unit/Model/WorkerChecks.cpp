//===- WorkerChecks.cpp - The whole scheduler -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Checker.h"
#include "QuietHost.h"
#include "scheduler/Worker.h"

#include <array>
#include <deque>
#include <utility>

using namespace tpal;
using namespace tpal::model;

namespace {
constexpr unsigned kIterations = 4;

struct Range : Task {
  Plain<uint64_t> begin, end;
  Range *older = nullptr;
};

/// What the iterations of the loop do.
struct Body {
  virtual void iterate(uint64_t iteration) = 0;

protected:
  ~Body() = default;
};

/// A thread that runs parts of one loop, as generated code does.
class LoopThread final : public QuietHost {
public:
  LoopThread(Pool &pool, Body &body, unsigned poolSize, bool hasRoom)
      : worker(pool, flag, *this), body(body), hasRoom(hasRoom) {
    flag.restAt(std::nullopt);
    Worker::Options options;
    options.poolSize = poolSize;
    options.period = kMicrosecond;
    options.dequeCapacity = kMaxQueuedTasks;
    worker.configure(options);
  }

  void runRegion(uint64_t end) {
    Scope region;
    worker.enter(region, /*site=*/this);
    runLoop(0, end, region.marks.getRoot());
    worker.leave(/*outer=*/nullptr);
  }

  BeatFlag flag;
  Worker worker;

private:
  struct Mark : tpal_mark {
    LoopThread &thread;
    uint64_t next, end;
    Range *newest;
  };

  static tpal_promotion split(tpal_worker *, tpal_mark *base) {
    Mark &mark = *static_cast<Mark *>(base);
    if (mark.next >= mark.end)
      return TPAL_PROMOTED_NOTHING;
    Worker &worker = mark.thread.worker;
    uint64_t from = worker.getPromoter().chooseSplit(*worker.getScope(),
                                                     mark.next, mark.end);
    uint64_t middle = from + (mark.end - from) / 2;
    Range &range = mark.thread.allocate();
    range.begin.set(middle);
    range.end.set(std::exchange(mark.end, middle));
    range.older = std::exchange(mark.newest, &range);
    worker.fork(range);
    return TPAL_PROMOTED_SOME;
  }

  void runLoop(uint64_t begin, uint64_t end, tpal_mark *older) {
    Mark mark{{reinterpret_cast<uintptr_t>(older), split, nullptr, nullptr, 0},
              *this,
              begin,
              end,
              nullptr};
    while (mark.next < mark.end) {
      uint64_t iteration = mark.next++;
      if (flag.get() & (iteration == begin ? 0xff : TPAL_FLAG_ANY_POINT)) {
        worker.getScope()->marks.link(&mark);
        worker.getPromoter().takeRequest(*worker.getScope());
      }
      body.iterate(iteration);
    }
    while (Range *range = mark.newest) {
      worker.join(*range, older, /*isLast=*/!range->older);
      mark.newest = std::exchange(range->older, spare);
      spare = range;
    }
  }

  Range &allocate() {
    return spare ? *std::exchange(spare, spare->older) : ranges.emplace_back();
  }

  void runStolen(Task &task, tpal_mark *newest) override {
    auto &range = static_cast<Range &>(task);
    runLoop(range.begin.get(), range.end.get(), newest);
  }
  void runReclaimed(Task &task, tpal_mark *newest) override {
    runStolen(task, newest);
  }
  bool hasRoomForAnyTask() const override { return hasRoom; }

  Body &body;
  const bool hasRoom;
  std::deque<Range> ranges;
  Range *spare = nullptr;
};

/// A caller runs a loop twice, so that the second has a forecast and reuses the
/// tasks. The pool's threads come, park and leave as they like.
class Regions final : public Scenario, Body {
public:
  enum Kind {
    Free,
    /// The first of two iterations blocks until the other has run. So a task
    /// that nobody finds, or a thread that nobody wakes, is a deadlock.
    Meeting,
    /// The first pool thread is dismissed between the regions.
    Shrinking,
  };

  Regions(unsigned numThreads, Kind kind, bool hasRoom) : kind(kind) {
    for (unsigned index = 0; index < numThreads; ++index)
      threads.push_back(std::make_unique<LoopThread>(
          pool, static_cast<Body &>(*this), numThreads, hasRoom));
    for (unsigned index = 1; index < numThreads; ++index)
      pool.addSeat(threads[index]->worker.getDesk());
  }

  void run(unsigned thread) override {
    if (thread != 0)
      return threads[thread]->worker.serve(thread - 1);
    unsigned count = kind == Meeting ? 2 : kIterations;
    for (int round = 1; round <= 2; ++round) {
      threads[0]->runRegion(count);
      for (unsigned index = 0; index < count; ++index)
        expect(runs[index].get() == round, "each iteration runs once");
      if (kind == Shrinking && round == 1) {
        stealsOfDismissed = getCounters(1).steals.get();
        pool.dismiss(0);
      }
    }
    expect(getCounters(0).promotions.get() != 0, "a region promotes on entry");
    expect(kind != Shrinking ||
               getCounters(1).steals.get() == stealsOfDismissed,
           "a thread runs no task that was forked after its dismissal");
    for (unsigned seat = 0; seat + 1 < threads.size(); ++seat)
      pool.dismiss(seat);
  }

private:
  Counters &getCounters(unsigned thread) {
    return threads[thread]->worker.getDesk().counters;
  }

  void iterate(uint64_t iteration) override {
    runs[iteration].set(runs[iteration].get() + 1);
    if (kind == Meeting)
      iteration == 0 ? hasMet.wait() : hasMet.post();
    else
      relax();
  }

  const Kind kind;
  Pool pool;
  std::vector<std::unique_ptr<LoopThread>> threads;
  std::array<Plain<int>, kIterations> runs;
  Semaphore hasMet;
  uint64_t stealsOfDismissed = 0;
};
} // namespace

std::vector<Check> model::getWorkerChecks() {
  constexpr std::nullopt_t kTooMany = std::nullopt;
  return {{"two workers meet", 2, kTooMany,
           create<Regions, 2, Regions::Meeting, false>},
          {"two of three meet", 3, kTooMany,
           create<Regions, 3, Regions::Meeting, false>},
          {"joins help beneath", 3, kTooMany,
           create<Regions, 3, Regions::Free, false>},
          {"joins help anywhere", 3, kTooMany,
           create<Regions, 3, Regions::Free, true>},
          {"the pool shrinks", 3, kTooMany,
           create<Regions, 3, Regions::Shrinking, true>}};
}
