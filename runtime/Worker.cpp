//===- Worker.cpp - Running, forking and joining tasks --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Worker.h"

#include "Failure.h"
#include "Pool.h"

#include <algorithm>
#include <unistd.h>
#include <utility>

using namespace tpal;

static std::optional<tpal_flag> getPinnedFlag(const Settings &settings) {
  switch (settings.source) {
  case BeatSource::Demand:
    if (settings.workers > 1)
      return std::nullopt;
    [[fallthrough]];
  case BeatSource::Off:
    return TPAL_FLAG_CLEAR;
  case BeatSource::Every:
  case BeatSource::Random:
    return TPAL_FLAG_ANY_POINT;
  }
  __builtin_unreachable();
}

Worker::Worker(Pool &pool, unsigned index)
    : flag(getPinnedFlag(Settings::get())), pool(pool),
      settings(Settings::get()), index(index), credits(Credits::kCap, now()),
      random(settings.sourceArgument * 8191 + index) {}

void Worker::bindToThisThread() {
  current = this;
  met = {};
  threadId.store(gettid(), std::memory_order_relaxed);
}

bool Worker::isWaitingForCredit() const {
  return credits.getBalance() == 0 && flag.isQuiet() && pool.hasWatcher();
}

void Worker::runRegion(tpal_task_fn body, void *closure, Call *call) {
  // An outermost region finds the pool idle, so it beats on entry unasked. In a
  // run of tiny regions that has used up its credits, it skips that until the
  // watcher has seen the next one fall due.
  if (!scope && isWaitingForCredit())
    flag.set(TPAL_FLAG_CLEAR);

  Scope region{{}, scope, call};
  scope = &region;
  bool isCallback = flag.setInForeignCode(false);
  body(asHandle(), region.marks.getRoot(), closure);
  flag.setInForeignCode(isCallback);
  leaveScope(region.outer);
}

void Worker::leaveScope(Scope *outer) {
  scope = outer;
  if (!outer) {

    flag.set(TPAL_FLAG_LOOP_ENTRY);
  } else if (flag.get() == TPAL_FLAG_LOOP_ENTRY) {
    // The outer chain may have latent work that the inner one could not see.
    flag.set(TPAL_FLAG_CLEAR);
    pool.ensureWatcher();
  }
}

void Worker::fork(tpal_join_record &record, tpal_task_fn body, void *closure) {
  Task &task = *Task::fromClosure(closure);
  Task *parent = running.load(std::memory_order_relaxed);
  task.body = body;
  task.parent.store(parent, std::memory_order_relaxed);
  task.depth.store(parent ? parent->depth.load(std::memory_order_relaxed) + 1
                          : 0,
                   std::memory_order_relaxed);
  task.credits = credits.withdrawHalf();
  task.call = scope->call;
  task.state.store(Task::State::Shared, std::memory_order_relaxed);
  task.next = reinterpret_cast<Task *>(record);
  record = reinterpret_cast<tpal_join_record>(&task);
  if (task.call)
    unjoined.push_back(&task);

  if (deque.push(&task))
    pool.ensureWatcher();
  else
    task.state.store(Task::State::Deferred, std::memory_order_relaxed);
  task.position = deque.getLastPosition();
}

void *Worker::join(tpal_mark *newest, tpal_join_record &record) {
  Task &task = *reinterpret_cast<Task *>(record);
  finish(task, newest);
  record = reinterpret_cast<tpal_join_record>(task.next);
  if (task.call)
    unjoined.erase(std::find(unjoined.rbegin(), unjoined.rend(), &task).base() -
                   1);
  store.recycle(&task);
  unwindIfFailed();
  return task.getClosure();
}

void Worker::finish(Task &task, tpal_mark *newest) {
  if (task.state.load(std::memory_order_relaxed) == Task::State::Deferred)
    runReclaimed(task, newest);
  // Only hand-written forks leave newer tasks; they are simply run early.
  while (!task.isDone()) {
    if (Task *own = deque.pop(task.position))
      runReclaimed(*own, newest);
    else
      waitFor(task);
  }
  credits.deposit(task.credits);
}

void Worker::runReclaimed(Task &task, tpal_mark *newest) {
  credits.deposit(std::exchange(task.credits, 0));
  task.state.store(Task::State::Reclaimed, std::memory_order_relaxed);
  if (!hasFailed(task.call))
    task.body(asHandle(), newest, task.getClosure());
  task.state.store(Task::State::Done, std::memory_order_relaxed);
}

void Worker::runStolen(Task &task) {
  prepareFor(task);
  counters.steals.increment();
  Nanoseconds start = now();
  Credits ownCredits = std::exchange(credits, Credits(task.credits, start));
  Task *suspended = running.load(std::memory_order_relaxed);
  running.store(&task, std::memory_order_relaxed);
  Scope stolen{{}, scope, task.call};
  scope = &stolen;
  // While others are still idle the task splits at once, which starts P workers
  // in log P steps.
  flag.set(pool.countIdle() ? TPAL_FLAG_LOOP_ENTRY : TPAL_FLAG_CLEAR);

  runUnlessFailed(task.call, task.body, asHandle(), stolen.marks.getRoot(),
                  task.getClosure());

  flag.set(TPAL_FLAG_LOOP_ENTRY);
  scope = stolen.outer;
  running.store(suspended, std::memory_order_relaxed);
  task.credits =
      credits.getBalance() + (now() - start >= Credits::kRefundAfter);
  credits = ownCredits;
  // Releases the task's effects to `isDone`. It is no longer ours after this.
  task.state.store(Task::State::Done, std::memory_order_release);
}

void Worker::unwindIfFailed() {
  if (hasFailed(scope->call))
    unwind();
}

void Worker::abandonSince(Checkpoint checkpoint) {
  inHandler = false;
  flag.setInForeignCode(false);
  while (unjoined.size() > checkpoint.numUnjoined) {
    Task &task = *unjoined.back();
    // A reclaimed task is one of the frames that are being abandoned.
    if (task.state.load(std::memory_order_relaxed) != Task::State::Reclaimed)
      finish(task, /*newest=*/nullptr);
    unjoined.pop_back();
    store.recycle(&task);
  }
  if (scope != checkpoint.scope)
    leaveScope(checkpoint.scope);
}
