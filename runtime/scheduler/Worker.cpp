//===- Worker.cpp - Running, forking and joining tasks --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "scheduler/Worker.h"

#include "host/Failure.h"
#include "scheduler/Pool.h"

#include <algorithm>
#include <utility>

using namespace tpal;

static std::unique_ptr<Recorder> createRecorder(unsigned index) {
  Settings settings = Settings::get();
  return settings.isRecording() ? std::make_unique<Recorder>(index, settings)
                                : nullptr;
}

Worker::Worker(Pool &pool, unsigned index)
    : pool(pool), watch(pool.getWatch()), index(index),
      recorder(createRecorder(index)), credits(Credits::kCap, now()) {}

void Worker::bindToThisThread(bool isOfPool) {
  current = this;
  isPoolThread = isOfPool;
  credits = Credits(Credits::kCap, now());
  met = {};
  edition = 0;
}

bool Worker::isWaitingForCredit() const {
  return credits.getBalance() == 0 && pacemaker.getFlag().isQuiet() &&
         watch.hasWatcher();
}

void Worker::runRegion(const tpal_site &site, void *closure, Call *call) {
  if (recorder)
    recorder->openRegion(site, settings.imaginesWorkers());
  bool isOutermost = !scope;
  if (isOutermost && pacemaker.isPeriodic())
    pacemaker.catchUpOnTicks();
  Scope region{{}, scope, call};
  scope = &region;
  Place before = pacemaker.moveTo(Place::InKernel);
  // An outermost region finds the pool idle, so it beats on entry unasked. In a
  // run of tiny regions that has used up its credits, it skips that until the
  // watcher has seen the next one fall due.
  if (isOutermost && isWaitingForCredit())
    inviteRequests();
  takeAlert();
  if (recorder)
    resumeRecording();
  site.body(asHandle(), region.marks.getRoot(), closure);
  leaveScope(region.outer, before);
  if (recorder) {
    recorder->close();
    if (scope)
      resumeRecording();
  }
}

void Worker::resumeRecording() {
  if (settings.imaginesWorkers() && pacemaker.isPeriodic())
    getFlag().setBeatsOnEntry(recorder->hasIdleWorkers());
  recorder->resume();
}

void Worker::leaveScope(Scope *outer, Place place) {
  scope = outer;
  pacemaker.moveTo(place);
  if (!outer) {
    getFlag().set(TPAL_FLAG_LOOP_ENTRY);
  } else if (isAlerted(outer->call)) {
    // The inner scope, of another call, may have taken the alert.
    getFlag().raise();
  } else if (getFlag().get() == TPAL_FLAG_LOOP_ENTRY) {
    // The outer chain may have latent work that the inner one could not see.
    inviteRequests();
  }
}

void Worker::fork(tpal_join_record &record, const tpal_site &site,
                  void *closure) {
  Task &task = *Task::fromClosure(closure);
  task.site = &site;
  task.credits = credits.withdrawHalf();
  task.stolenFor = 0;
  task.call = scope->call;
  fegetmode(&task.floatModes);
  task.next = reinterpret_cast<Task *>(record);
  record = reinterpret_cast<tpal_join_record>(&task);
  if (task.call)
    unjoined.push_back(&task);
  if (recorder)
    recorder->noteFork(task);
  if (!tasks.fork(task))
    return;
  watch.ensureWatcher();
  if (settings.source == BeatSource::Steal && inHandler && poolSize > 1)
    toHandOver = &task;
}

void *Worker::join(tpal_mark *newest, tpal_join_record &record) {
  Task &task = *reinterpret_cast<Task *>(record);
  if (recorder)
    recorder->pause();
  finish(task, newest);
  record = reinterpret_cast<tpal_join_record>(task.next);
  if (task.call)
    unjoined.erase(std::find(unjoined.rbegin(), unjoined.rend(), &task).base() -
                   1);
  store.recycle(&task);
  takeAlert();
  if (recorder)
    resumeRecording();
  return task.getClosure();
}

void Worker::finish(Task &task, tpal_mark *newest) {
  auto run = [&](Task &own) {
    credits.deposit(std::exchange(own.credits, 0));
    if (hasFailed(own.call))
      return;
    if (recorder) {
      recorder->openTask(own, /*isStolen=*/false);
      resumeRecording();
    }
    own.site->body(asHandle(), newest, own.getClosure());
    if (recorder)
      recorder->closeTask(own);
  };
  Nanoseconds waited = 0;
  tasks.join(task, run, [&] { waited = waitFor(task); });
  credits.deposit(task.credits);
  if (Credits::earnsRefund(task.stolenFor, waited)) {
    credits.deposit(1);
    counters.refunds.increment();
  }
  if (recorder)
    recorder->noteJoin(task);
}

Nanoseconds Worker::runStolen(Task &task) {
  if (uint64_t newEdition = Edition::get(); edition != newEdition)
    catchUp(newEdition);
  counters.steals.increment();
  Nanoseconds start = now(), duration = 0;
  tasks.runStolen(task, [&] {
    Credits ownCredits = std::exchange(credits, Credits(task.credits, start));
    runInOwnScope(task);
    task.credits = std::exchange(credits, ownCredits).getBalance();
    duration = now() - start;
    task.stolenFor = std::min<Nanoseconds>(duration, UINT16_MAX);
  });
  return duration;
}

void Worker::runInOwnScope(Task &task) {
  Scope stolen{{}, scope, task.call};
  scope = &stolen;
  femode_t ownModes;
  if (stolen.outer)
    fegetmode(&ownModes);
  fesetmode(&task.floatModes);
  Place before = pacemaker.moveTo(Place::InKernel);
  // While others are still idle the task splits at once, which starts P workers
  // in log P steps.
  if (watch.countIdle())
    getFlag().set(TPAL_FLAG_LOOP_ENTRY);
  else
    inviteRequests();
  takeNotice();

  if (recorder) {
    recorder->openTask(task, /*isStolen=*/true);
    resumeRecording();
  }
  runUnlessFailed(task.call, task.site->body, asHandle(),
                  stolen.marks.getRoot(), task.getClosure());
  if (recorder)
    recorder->closeTask(task);

  pacemaker.moveTo(before);
  getFlag().set(TPAL_FLAG_LOOP_ENTRY);
  if (stolen.outer)
    fesetmode(&ownModes);
  scope = stolen.outer;
}

void Worker::takeNotice() {
  std::atomic_signal_fence(std::memory_order_seq_cst);
  if (!pendingNotice.load(std::memory_order_relaxed))
    return;
  Place before = pacemaker.moveTo(Place::InForeignCode);
  callPendingNotice();
  pacemaker.moveTo(before);
}

void Worker::takeAlert() {
  takeNotice();
  if (hasFailed(scope->call))
    unwind();
}

void Worker::abandonSince(Checkpoint checkpoint) {
  inHandler = false;
  toHandOver = nullptr;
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
  if (recorder)
    recorder->abandonTo(checkpoint.recordedDepth);
}
