//===- ThreadState.cpp - The runtime's part of a thread -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "host/ThreadState.h"

#include "host/Failure.h"
#include "host/ThreadPool.h"

#include <algorithm>
#include <utility>

using namespace tpal;

static std::unique_ptr<Recorder> createRecorder(unsigned index) {
  Settings settings = Settings::get();
  return settings.isRecording() ? std::make_unique<Recorder>(index, settings)
                                : nullptr;
}

ThreadState::ThreadState(ThreadPool &threads)
    : worker(threads.getPool(), getFlag(), *this), threads(threads),
      recorder(createRecorder(worker.getIndex())) {}

void ThreadState::bindToThisThread(bool isOfPool) {
  current = this;
  isPoolThread = isOfPool;
  worker.resetCredits();
  met = {};
  edition = 0;
}

void ThreadState::serve(unsigned seat, size_t spareStack) {
  bindToThisThread(/*isOfPool=*/true);
  spareStackEnd =
      reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) - spareStack;
  catchUp(Edition::get());
  worker.serve(seat);
}

//===----------------------------------------------------------------------===//
// Following the modules' demands, and the settings
//===----------------------------------------------------------------------===//

void ThreadState::adopt(const tpal_descriptor &descriptor) {
  checkVersion(descriptor);
  // Read first, so that a change from here on brings this thread back.
  uint64_t newEdition = Edition::get();
  // A pool thread's stack is already a multiple of its callers'.
  bool setsFullStack =
      descriptor.full_stacks > met.full_stacks && !isPoolThread;
  threads.require(descriptor, setsFullStack ? chooseWorkerStackSize() : 0);
  met = merge(met, descriptor);
  catchUp(newEdition);
}

void ThreadState::catchUp(uint64_t newEdition) {
  Worker::Options options;
  options.poolSize = worker.getPromoter().getPoolSize();
  // The source cannot change under a running kernel.
  if (!worker.getScope()) {
    uint64_t oldSeed = settings.sourceArgument;
    settings = Settings::get();
    if (edition == 0 || settings.sourceArgument != oldSeed)
      testBeats = TestBeats(settings, worker.getIndex());
    options.poolSize = threads.getSize();
    handle.pacemaker.connect(settings.getPacing(),
                             /*hasThieves=*/options.poolSize > 1, isPoolThread,
                             threads.getPingThread());
    edition = newEdition;
  }

  tpal_descriptor demands = threads.getDemands();
  options.period = settings.period;
  options.dequeCapacity =
      settings.dequeCapacity.value_or(demands.deque_capacity);
  options.offersNewest =
      settings.dequePolicy.value_or(demands.deque_policy) == TPAL_DEQUE_NEWEST;
  // Tests want every interleaving that they can get.
  options.standsAside = !hasTestBeats();
  worker.configure(options);

  uint32_t numTasks = settings.taskPool.value_or(demands.task_pool);
  store.reserve(numTasks,
                settings.closureBytes.value_or(demands.closure_bytes));
  unjoined.reserve(numTasks);
}

//===----------------------------------------------------------------------===//
// Regions and tasks
//===----------------------------------------------------------------------===//

void ThreadState::runRegion(const tpal_site &site, void *closure,
                            Call *regionCall) {
  if (recorder)
    recorder->openRegion(site, settings.imaginesWorkers());
  if (!worker.getScope()) {
    reach(Milestone::RegionStart, &site);
    if (handle.pacemaker.isPeriodic())
      handle.pacemaker.catchUpOnTicks();
  }
  Call *outerCall = std::exchange(call, regionCall);
  Place before = handle.pacemaker.moveTo(Place::InKernel);
  Scope region;
  worker.enter(region, &site);
  takeAlert();
  if (recorder)
    resumeRecording();
  site.body(asHandle(), region.marks.getRoot(), closure);
  leaveRegion(region.outer, outerCall, before);
  if (recorder) {
    recorder->close();
    if (region.outer)
      resumeRecording();
  }
}

inline void ThreadState::leaveRegion(Scope *outer, Call *outerCall,
                                     Place place) {
  call = outerCall;
  handle.pacemaker.moveTo(place);
  worker.leave(outer);
  if (!outer)
    reach(Milestone::RegionEnd);
  // The inner region, of another call, may have taken the alert.
  else if (isAlerted(call))
    getFlag().raise();
}

void ThreadState::resumeRecording() {
  if (settings.imaginesWorkers() && handle.pacemaker.isPeriodic())
    getFlag().setBeatsOnEntry(recorder->hasIdleWorkers());
  recorder->resume();
}

void ThreadState::fork(tpal_join_record &record, const tpal_site &site,
                       void *closure) {
  Job &job = Job::fromClosure(closure);
  reach(Milestone::Fork, &job);
  job.site = &site;
  job.call = call;
  fegetmode(&job.floatModes);
  job.next = reinterpret_cast<Job *>(record);
  record = reinterpret_cast<tpal_join_record>(&job);
  if (call)
    unjoined.push_back(&job);
  if (recorder)
    recorder->noteFork(job);
  const Promoter &promoter = worker.getPromoter();
  if (worker.fork(job) && settings.source == BeatSource::Steal &&
      promoter.isInHandler() && promoter.getPoolSize() > 1)
    toHandOver = &job;
}

void *ThreadState::join(tpal_mark *newest, tpal_join_record &record) {
  Job &job = *reinterpret_cast<Job *>(record);
  if (recorder)
    recorder->pause();
  finish(job, newest);
  record = reinterpret_cast<tpal_join_record>(job.next);
  if (job.call)
    unjoined.erase(std::find(unjoined.rbegin(), unjoined.rend(), &job).base() -
                   1);
  store.recycle(job);
  takeAlert();
  if (recorder)
    resumeRecording();
  return job.getClosure();
}

void ThreadState::finish(Job &job, tpal_mark *newest) {
  worker.join(job, newest, /*isLast=*/!job.next);
  if (recorder)
    recorder->noteJoin(job);
}

void ThreadState::runReclaimed(Task &task, tpal_mark *newest) {
  auto &job = static_cast<Job &>(task);
  if (hasFailed(job.call))
    return;
  if (recorder) {
    recorder->openTask(job, /*isStolen=*/false);
    resumeRecording();
  }
  job.site->body(asHandle(), newest, job.getClosure());
  if (recorder)
    recorder->closeTask(job);
}

void ThreadState::prepareForTask() {
  if (uint64_t newEdition = Edition::get(); edition != newEdition)
    catchUp(newEdition);
}

void ThreadState::runStolen(Task &task, tpal_mark *newest) {
  auto &job = static_cast<Job &>(task);
  reach(Milestone::TaskStart, &job);
  Call *outerCall = std::exchange(call, job.call);
  bool isHelping = worker.getScope()->outer;
  femode_t ownModes;
  if (isHelping)
    fegetmode(&ownModes);
  fesetmode(&job.floatModes);
  Place before = handle.pacemaker.moveTo(Place::InKernel);
  takeNotice();

  if (recorder) {
    recorder->openTask(job, /*isStolen=*/true);
    resumeRecording();
  }
  runUnlessFailed(call, job.site->body, asHandle(), newest, job.getClosure());
  if (recorder)
    recorder->closeTask(job);

  handle.pacemaker.moveTo(before);
  if (isHelping)
    fesetmode(&ownModes);
  call = outerCall;
  reach(Milestone::TaskEnd);
}

bool ThreadState::hasRoomForAnyTask() const {
  return reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) >
         spareStackEnd;
}

void ThreadState::beginWait(const Task &task) {
  reach(Milestone::WaitStart);
  if (recorder)
    recorder->openWait(static_cast<const Job &>(task));
  takeNotice();
}

void ThreadState::continueWait(const Task &task) {
  takeNotice();
  // A task that starts just as its call fails can miss the alert.
  if (hasFailed(static_cast<const Job &>(task).call))
    for (Desk *desk : threads.getPool().getDesks())
      if (desk->isWorkingFor(task))
        desk->flag.raise();
}

void ThreadState::endWait() {
  if (recorder)
    recorder->close();
  reach(Milestone::WaitEnd);
}

//===----------------------------------------------------------------------===//
// Beats
//===----------------------------------------------------------------------===//

void ThreadState::beat(tpal_mark *newest) {
  if (worker.getPromoter().isInHandler())
    return;
  takeAlert();
  if (recorder)
    takeRecordedBeat(newest);
  else if (isBeatDue())
    takeBeat(newest);
  // Lowering the flag may have overwritten an alert.
  takeAlert();
}

bool ThreadState::isBeatDue() {
  if (getFlag().isOnDemand())
    return true;
  return hasTestBeats() ? testBeats.isDue(settings)
                        : handle.pacemaker.takeTick();
}

void ThreadState::takeBeat(tpal_mark *newest) {
  beats.increment();
  Scope &scope = *worker.getScope();
  scope.marks.link(newest);
  if (getFlag().isOnDemand())
    worker.getPromoter().takeRequest(scope);
  // A profile's graph must not depend on how many thieves there happen to be.
  else if (!worker.getDesk().queued.isFull() || settings.profilePath)
    worker.getPromoter().promoteOldest(scope);
  if (Task *task = std::exchange(toHandOver, nullptr))
    worker.handOver(*task);
}

void ThreadState::takeRecordedBeat(tpal_mark *newest) {
  // Reading the clock at every point would cost more than counting it does.
  if (!hasTestBeats())
    recorder->pause();
  else if (settings.profilePath && !recorder->countPoint())
    return;
  if (isBeatDue()) {
    recorder->openBeat();
    takeBeat(newest);
    while (recorder->hasIdleWorkers() &&
           worker.getPromoter().promoteOldest(*worker.getScope()))
      continue;
    recorder->close();
  }
  resumeRecording();
}

void ThreadState::invitePromotions() {
  // Only the program knows how its work splits, so there is no team to deal to.
  worker.getScope()->unplannedSite = nullptr;
  worker.getPromoter().inviteRequests();
  takeAlert();
}

bool ThreadState::offerBeat() {
  // A mark whose handler is called exactly when the scheduler wants a task.
  struct Offer : tpal_mark {
    bool isTaken = false;
  } offer{};
  Scope &scope = *worker.getScope();
  offer.older = reinterpret_cast<uintptr_t>(scope.marks.getRoot());
  offer.handler = [](tpal_worker *, tpal_mark *mark) {
    static_cast<Offer *>(mark)->isTaken = true;
    return TPAL_PROMOTED_NOTHING;
  };
  beat(&offer);
  if (!offer.isTaken)
    return false;
  // A promotion gets this back, so that only beats in vain are rationed.
  scope.credits->charge(1);
  invitePromotions();
  return true;
}

void ThreadState::promote(tpal_join_record &record, const tpal_site &site,
                          void *closure, bool areAllPromoted) {
  fork(record, site, closure);
  worker.getScope()->credits->deposit(1);
  worker.getDesk().counters.promotions.increment();
  notePromotion();
  if (settings.source == BeatSource::Steal && areAllPromoted &&
      worker.getPromoter().getPoolSize() > 1)
    worker.handOver(Job::fromClosure(closure));
  if (recorder)
    resumeRecording();
}

void ThreadState::takeSignal(bool isTick, void *context) {
  signals.increment();
  if (handle.pacemaker.takeSignal(isTick, context))
    rollforwards.increment();
}

//===----------------------------------------------------------------------===//
// Notices and failures
//===----------------------------------------------------------------------===//

void ThreadState::alertAll() {
  for (Desk *desk : ThreadPool::getAllDesks())
    if (from(*desk).getPacemaker().getPlace() != Place::Outside)
      desk->flag.raise();
}

void ThreadState::takeNotice() {
  std::atomic_signal_fence(std::memory_order_seq_cst);
  if (!pendingNotice.load(std::memory_order_relaxed))
    return;
  Place before = handle.pacemaker.moveTo(Place::InForeignCode);
  callPendingNotice();
  handle.pacemaker.moveTo(before);
}

void ThreadState::takeAlert() {
  takeNotice();
  if (hasFailed(call))
    unwind();
}

void ThreadState::abandonSince(Checkpoint checkpoint) {
  worker.getPromoter().abandonHandler();
  toHandOver = nullptr;
  // A failure may come from foreign code.
  if (worker.getScope())
    handle.pacemaker.moveTo(Place::InKernel);
  while (unjoined.size() > checkpoint.numUnjoined) {
    Job &job = *unjoined.back();
    // A reclaimed task is one of the frames that are being abandoned.
    if (job.getState() != Task::State::Reclaimed)
      finish(job, /*newest=*/nullptr);
    unjoined.pop_back();
    store.recycle(job);
  }
  if (worker.getScope() != checkpoint.scope)
    leaveRegion(checkpoint.scope, checkpoint.call, checkpoint.place);
  else
    handle.pacemaker.moveTo(checkpoint.place);
  if (recorder)
    recorder->abandonTo(checkpoint.recordedDepth);
}
