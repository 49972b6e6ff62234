//===- Worker.cpp - Running, forking and joining tasks --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Worker.h"

#include "Failure.h"
#include "Pool.h"

#include <algorithm>
#include <utility>

using namespace tpal;

Worker::Worker(Pool &pool, unsigned index)
    : pool(pool), index(index), credits(Credits::kCap, now()) {}

void Worker::bindToThisThread(bool isOfPool) {
  current = this;
  isPoolThread = isOfPool;
  credits = Credits(Credits::kCap, now());
  met = {};
  edition = 0;
}

bool Worker::isWaitingForCredit() const {
  return credits.getBalance() == 0 && pacemaker.getFlag().isQuiet() &&
         pool.hasWatcher();
}

void Worker::runRegion(tpal_task_fn body, void *closure, Call *call) {
  // An outermost region finds the pool idle, so it beats on entry unasked. In a
  // run of tiny regions that has used up its credits, it skips that until the
  // watcher has seen the next one fall due.
  if (!scope && pacemaker.isPeriodic())
    pacemaker.catchUpOnTicks();
  else if (!scope && isWaitingForCredit())
    getFlag().set(TPAL_FLAG_CLEAR);

  Scope region{{}, scope, call};
  scope = &region;
  Place before = pacemaker.moveTo(Place::InKernel);
  unwindIfFailed();
  body(asHandle(), region.marks.getRoot(), closure);
  leaveScope(region.outer, before);
}

void Worker::leaveScope(Scope *outer, Place place) {
  scope = outer;
  pacemaker.moveTo(place);
  if (!outer) {
    getFlag().set(TPAL_FLAG_LOOP_ENTRY);
  } else if (getFlag().get() == TPAL_FLAG_LOOP_ENTRY) {
    // The outer chain may have latent work that the inner one could not see.
    getFlag().set(TPAL_FLAG_CLEAR);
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
  fegetmode(&task.floatModes);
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

Nanoseconds Worker::runStolen(Task &task) {
  if (uint64_t newEdition = Edition::get(); edition != newEdition)
    catchUp(newEdition);
  counters.steals.increment();
  Nanoseconds start = now();
  Credits ownCredits = std::exchange(credits, Credits(task.credits, start));
  Task *suspended = running.load(std::memory_order_relaxed);
  running.store(&task, std::memory_order_relaxed);
  Scope stolen{{}, scope, task.call};
  scope = &stolen;
  femode_t ownModes;
  if (stolen.outer)
    fegetmode(&ownModes);
  fesetmode(&task.floatModes);
  // While others are still idle the task splits at once, which starts P workers
  // in log P steps.
  getFlag().set(pool.countIdle() ? TPAL_FLAG_LOOP_ENTRY : TPAL_FLAG_CLEAR);
  Place before = pacemaker.moveTo(Place::InKernel);

  runUnlessFailed(task.call, task.body, asHandle(), stolen.marks.getRoot(),
                  task.getClosure());

  pacemaker.moveTo(before);
  getFlag().set(TPAL_FLAG_LOOP_ENTRY);
  if (stolen.outer)
    fesetmode(&ownModes);
  scope = stolen.outer;
  running.store(suspended, std::memory_order_relaxed);
  task.credits = credits.getBalance();
  Nanoseconds duration = now() - start;
  if (duration >= Credits::kRefundAfter) {
    ++task.credits;
    counters.refunds.increment();
  }
  credits = ownCredits;
  // Releases the task's effects to `isDone`. It is no longer ours after this.
  task.state.store(Task::State::Done, std::memory_order_release);
  return duration;
}

void Worker::unwindIfFailed() {
  if (hasFailed(scope->call))
    unwind();
}

void Worker::abandonSince(Checkpoint checkpoint) {
  inHandler = false;
  // A failure may come from foreign code.
  if (scope)
    pacemaker.moveTo(Place::InKernel);
  while (unjoined.size() > checkpoint.numUnjoined) {
    Task &task = *unjoined.back();
    // A reclaimed task is one of the frames that are being abandoned.
    if (task.state.load(std::memory_order_relaxed) != Task::State::Reclaimed)
      finish(task, /*newest=*/nullptr);
    unjoined.pop_back();
    store.recycle(&task);
  }
  if (scope != checkpoint.scope)
    leaveScope(checkpoint.scope, checkpoint.place);
  else
    pacemaker.moveTo(checkpoint.place);
}
