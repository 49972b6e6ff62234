//===- EntryPoints.cpp - The scheduler's C functions ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "host/Failure.h"
#include "host/ThreadPool.h"
#include "host/ThreadState.h"
#include "tpal/abi.h"

using namespace tpal;

static void runShieldedRegion(const tpal_site *site, void *closure) {
  struct Region {
    const tpal_site *site;
    void *closure;
  } region{site, closure};
  auto run = [](tpal_worker *, tpal_mark *, void *argument) {
    auto [site, closure] = *static_cast<Region *>(argument);
    ThreadState::getCurrent()->runRegion(*site, closure, getCurrentCall());
  };
  runShielded(run, &region);
}

void tpal_run(const tpal_descriptor *descriptor, const tpal_site *site,
              void *closure) {
  ThreadState *thread = ThreadState::getCurrent();
  if (!thread)
    thread = &ThreadPool::attachCaller();
  thread->obey(*descriptor);
  Call *call = getCurrentCall();
  if (call && isCalledBack())
    runShieldedRegion(site, closure);
  else
    thread->runRegion(*site, closure, call);
}

void tpal_beat(tpal_worker *handle, tpal_mark *newest) {
  ThreadState &thread = ThreadState::from(handle);
  thread.beat(newest);
  // Test beats count every point, and only the twin's points get here.
  if (thread.hasTestBeats())
    thread.returnIntoTwin(__builtin_frame_address(0));
}

uint64_t tpal_choose_split(tpal_worker *worker, uint64_t next, uint64_t end) {
  return ThreadState::from(worker).chooseSplit(next, end);
}

uint64_t tpal_count_thieves() {
  ThreadState *thread = ThreadState::getCurrent();
  return thread ? thread->getWorker().getPromoter().getPoolSize() - 1 : 0;
}

void tpal_forget_stack() {
  forgetStack();
  if (ThreadState *thread = ThreadState::getCurrent())
    thread->forgetDemands();
}

void tpal_sync_signals(tpal_worker *worker) {
  ThreadState::from(worker).getPacemaker().sync();
}

void *tpal_closure_alloc(tpal_worker *worker, uint64_t size) {
  return ThreadState::from(worker).allocateClosure(size);
}

void tpal_fork(tpal_worker *worker, tpal_join_record *record,
               const tpal_site *site, void *closure) {
  ThreadState::from(worker).fork(*record, *site, closure);
}

void *tpal_join(tpal_worker *worker, tpal_mark *newest,
                tpal_join_record *record) {
  return ThreadState::from(worker).join(newest, *record);
}
