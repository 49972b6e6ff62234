//===- JoinChecks.cpp - A join sees its task's effects --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Checker.h"
#include "scheduler/TaskQueue.h"

#include <array>
#include <optional>

using namespace tpal;
using namespace tpal::model;

namespace {
/// Thread 0 runs a small tree of tasks, and the others steal. As in the
/// runtime, a task is made or reused just before its fork, and a join that must
/// wait helps with the descendants of its task.
class ForkJoin final : public Scenario {
public:
  enum Shape {
    /// More children than the deque holds.
    Wide,
    /// A child with a child; and then both tasks again.
    Deep,
  };

  ForkJoin(unsigned numThreads, Shape shape, bool newestFirst)
      : numThreads(numThreads), shape(shape) {
    for (Queue &queue : queues)
      queue.configure(kCapacity, newestFirst);
  }

  void run(unsigned thread) override {
    if (thread != 0) {
      for (int attempt = 0; attempt < 2; ++attempt)
        help(thread, /*awaited=*/nullptr);
    } else if (shape == Wide) {
      for (int index = 0; index <= kCapacity; ++index)
        fork(thread, index, /*height=*/0);
      for (int index = kCapacity; index >= 0; --index)
        join(thread, index);
    } else {
      for (int height : {2, 1}) {
        fork(thread, 0, height);
        join(thread, 0);
      }
    }
  }

private:
  static constexpr int kCapacity = 2;
  using Queue = TaskQueue<kCapacity>;

  struct Job : Task {
    Job(int index) : index(index) {}
    const int index;
    /// The closure: an argument and a result.
    Plain<int> height, runs;
  };

  Job &getJob(int index) {
    std::optional<Job> &job = jobs[index];
    return job ? *job : job.emplace(index);
  }

  void fork(unsigned thread, int index, int height) {
    Job &job = getJob(index);
    job.height.set(height);
    job.runs.set(0);
    queues[thread].fork(job);
  }

  void join(unsigned thread, int index) {
    Job &job = getJob(index);
    auto wait = [&] {
      help(thread, &job);
      yield();
    };
    queues[thread].join(job, [&](Task &own) { compute(thread, own); }, wait);
    expect(job.runs.get() == 1, "a task has run once by its join");
  }

  void compute(unsigned thread, Task &task) {
    auto &job = static_cast<Job &>(task);
    if (int height = job.height.get()) {
      fork(thread, job.index + 1, height - 1);
      join(thread, job.index + 1);
    }
    job.runs.set(job.runs.get() + 1);
  }

  void help(unsigned thread, const Job *awaited) {
    auto isWanted = [&](const Task *task) {
      return !awaited || task->descendsFrom(*awaited);
    };
    for (unsigned victim = 0; victim < numThreads; ++victim) {
      if (victim == thread)
        continue;
      if (Task *task = queues[victim].steal(isWanted)) {
        expect(!awaited || (shape == Deep &&
                            static_cast<Job *>(task)->index > awaited->index),
               "a join helps only with descendants");
        queues[thread].runStolen(*task, [&] { compute(thread, *task); });
      }
    }
  }

  const unsigned numThreads;
  const Shape shape;
  std::array<Queue, 3> queues;
  std::array<std::optional<Job>, kCapacity + 1> jobs;
};

/// Thread 1 looks at tasks that it has not won, while thread 0 runs one that is
/// newer than anything it has seen, and reuses an old one beneath that.
class Onlooker final : public Scenario {
public:
  void run(unsigned thread) override {
    if (thread == 0) {
      newer.emplace().setParent(&root);
      queue.runStolen(*newer, [&] { queue.fork(reused); });
    } else {
      reused.descendsFrom(root);
      queue.isWorkingFor(root);
    }
  }

  void finish() override {
    expect(reused.descendsFrom(root), "a fork records its ancestors");
  }

private:
  TaskQueue<2> queue;
  Task root, reused;
  std::optional<Task> newer;
};
} // namespace

std::vector<Check> model::getJoinChecks() {
  constexpr auto kWide = ForkJoin::Wide, kDeep = ForkJoin::Deep;
  return {{"an onlooker", 2, 4, create<Onlooker>},
          {"wide, oldest", 2, 2, create<ForkJoin, 2, kWide, false>},
          {"wide, newest", 2, 2, create<ForkJoin, 2, kWide, true>},
          {"deep, oldest", 3, 1, create<ForkJoin, 3, kDeep, false>},
          {"deep, newest", 3, 1, create<ForkJoin, 3, kDeep, true>}};
}
