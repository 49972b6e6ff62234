//===- DeskChecks.cpp - Forks, deals, steals and joins --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Checker.h"
#include "QuietHost.h"
#include "scheduler/Desk.h"

#include <array>
#include <optional>

using namespace tpal;
using namespace tpal::model;

namespace {
struct LoneDesk : QuietHost {
  BeatFlag flag;
  Desk desk{flag, *this};
};

/// ThreadState 0 runs a small tree of tasks, and the others steal. As in the
/// runtime, a task is made or reused just before its fork, and a join that must
/// wait helps with the descendants of its task.
class ForkJoin final : public Scenario {
public:
  enum Shape {
    /// More children than the deque holds.
    Wide,
    /// A child with a child; and then both tasks again.
    Deep,
    /// One task is dealt to thread 1, then queued, and then dealt again. So
    /// mail
    /// may be stale. ThreadState 2 steals what is dealt, and once gives it
    /// back.
    Dealt,
  };

  ForkJoin(unsigned numThreads, Shape shape, bool newestFirst)
      : numThreads(numThreads), shape(shape) {
    for (LoneDesk &each : desks)
      each.desk.queued.configure(kMaxQueuedTasks, newestFirst);
  }

  void run(unsigned thread) override {
    if (thread != 0) {
      for (int attempt = 0; attempt < 2; ++attempt)
        shape == Dealt ? takeDealt(thread, attempt) : help(thread, nullptr);
    } else if (shape == Wide) {
      for (int index = 0; index <= kMaxQueuedTasks; ++index)
        getDesk(0).offer(prepare(index, /*height=*/0));
      for (int index = kMaxQueuedTasks; index >= 0; --index)
        join(0, index);
    } else if (shape == Deep) {
      for (int height : {2, 1}) {
        getDesk(0).offer(prepare(0, height));
        join(0, 0);
      }
    } else {
      for (bool isDealt : {true, false, true}) {
        Job &job = prepare(0, /*height=*/0);
        isDealt ? getDesk(0).deal(job, getDesk(1)) : getDesk(0).offer(job);
        join(0, 0);
        getDesk(0).forgetDealt();
      }
    }
  }

private:
  struct Job : Task {
    Job(int index) : index(index) {}
    const int index;
    /// The closure: an argument and a result.
    Plain<int> height, runs;
  };

  Desk &getDesk(unsigned thread) { return desks[thread].desk; }
  Job &getJob(int index) {
    std::optional<Job> &job = jobs[index];
    return job ? *job : job.emplace(index);
  }

  Job &prepare(int index, int height) {
    Job &job = getJob(index);
    job.height.set(height);
    job.runs.set(0);
    return job;
  }

  void join(unsigned thread, int index) {
    Job &job = getJob(index);
    while (!job.isDone()) {
      if (Task *own = getDesk(thread).takeBack(job)) {
        compute(thread, *own);
        own->state.store(Task::State::Done, std::memory_order_relaxed);
      } else {
        help(thread, &job);
        yield();
      }
    }
    expect(job.runs.get() == 1, "a task has run once by its join");
  }

  void compute(unsigned thread, Task &task) {
    auto &job = static_cast<Job &>(task);
    if (int height = job.height.get()) {
      getDesk(thread).offer(prepare(job.index + 1, height - 1));
      join(thread, job.index + 1);
    }
    job.runs.set(job.runs.get() + 1);
  }

  void runStolen(unsigned thread, Task &task) {
    Task *suspended = getDesk(thread).getRunning();
    getDesk(thread).setRunning(&task);
    compute(thread, task);
    task.finish();
    getDesk(thread).setRunning(suspended);
  }

  void takeDealt(unsigned thread, int attempt) {
    Task *task = thread == 1 ? getDesk(1).takeMail() : getDesk(0).stealDealt();
    if (task && thread == 2 && attempt == 0)
      task->giveBack();
    else if (task)
      runStolen(thread, *task);
  }

  void help(unsigned thread, const Job *awaited) {
    auto isWanted = [&](const Task *task) {
      return !awaited || task->descendsFrom(*awaited);
    };
    for (unsigned victim = 0; victim < numThreads; ++victim) {
      if (victim == thread)
        continue;
      if (Task *task = getDesk(victim).queued.steal(isWanted)) {
        expect(!awaited || (shape == Deep &&
                            static_cast<Job *>(task)->index > awaited->index),
               "a join helps only with descendants");
        runStolen(thread, *task);
      }
    }
  }

  const unsigned numThreads;
  const Shape shape;
  std::array<LoneDesk, 3> desks;
  std::array<std::optional<Job>, kMaxQueuedTasks + 1> jobs;
};

/// ThreadState 1 looks at tasks that it has not won, while thread 0 runs one
/// that is newer than anything it has seen, and reuses an old one beneath that.
class Onlooker final : public Scenario {
public:
  void run(unsigned thread) override {
    if (thread == 0) {
      newer.emplace().setParent(&root);
      own.desk.setRunning(&*newer);
      own.desk.offer(reused);
    } else {
      reused.descendsFrom(root);
      own.desk.isWorkingFor(root);
    }
  }

  void finish() override {
    expect(reused.descendsFrom(root), "a fork records its ancestors");
  }

private:
  LoneDesk own;
  Task root, reused;
  std::optional<Task> newer;
};
} // namespace

std::vector<Check> model::getDeskChecks() {
  constexpr auto kWide = ForkJoin::Wide, kDeep = ForkJoin::Deep,
                 kDealt = ForkJoin::Dealt;
  return {{"an onlooker", 2, 4, create<Onlooker>},
          {"dealt", 2, 3, create<ForkJoin, 2, kDealt, false>},
          {"dealt, and stolen", 3, 1, create<ForkJoin, 3, kDealt, false>},
          {"wide, oldest", 2, 2, create<ForkJoin, 2, kWide, false>},
          {"wide, newest", 2, 2, create<ForkJoin, 2, kWide, true>},
          {"deep, oldest", 3, 1, create<ForkJoin, 3, kDeep, false>},
          {"deep, newest", 3, 1, create<ForkJoin, 3, kDeep, true>}};
}
