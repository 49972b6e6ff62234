//===- ThreadState.h - The runtime's part of a thread -----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_HOST_THREADSTATE_H
#define TPAL_RUNTIME_HOST_THREADSTATE_H

#include "beats/Pacemaker.h"
#include "beats/Rollforward.h"
#include "beats/TestBeats.h"
#include "host/Descriptor.h"
#include "host/Job.h"
#include "host/Process.h"
#include "host/Settings.h"
#include "recording/Recorder.h"
#include "scheduler/Worker.h"

#include <memory>
#include <vector>

namespace tpal {

class ThreadPool;

/// Runs a program's regions and tasks where its `Worker` says. It adds what the
/// scheduler does not know: closures, failures, sources of beats, the recorder
/// and the settings. When its thread ends it is kept for another.
class ThreadState final : Host {
public:
  explicit ThreadState(ThreadPool &threads);

  static ThreadState &from(tpal_worker *worker) {
    return reinterpret_cast<Handle *>(worker)->thread;
  }
  static ThreadState &from(Desk &desk) {
    return static_cast<ThreadState &>(desk.host);
  }

  /// Null until the calling thread enters its first region.
  static ThreadState *getCurrent() { return current; }
  void bindToThisThread(bool isOfPool);
  static void unbindThisThread() { current = nullptr; }

  // What generated code calls; see tpal/abi.h.

  void runRegion(const tpal_site &site, void *closure, Call *regionCall);
  void beat(tpal_mark *newest);
  uint64_t chooseSplit(uint64_t next, uint64_t end) {
    return worker.getPromoter().chooseSplit(*worker.getScope(), next, end);
  }
  void *allocateClosure(size_t size) {
    return store.allocate(size).getClosure();
  }
  void fork(tpal_join_record &record, const tpal_site &site, void *closure);
  void *join(tpal_mark *newest, tpal_join_record &record);
  /// Calls what `tpal_notify` has left, if anything.
  void takeNotice();

  // For assembly programs, which have no marks. Their handlers are jumped to,
  // and may fork at any later time.

  /// Says that the region which has just started may have latent work.
  void invitePromotions();
  /// As `beat`, but returns whether the caller should go to its handler.
  bool offerBeat();
  /// As `fork`, for the first after such a beat. `steal:SEED` waits for the
  /// task only if all others came from here too; else all workers might wait.
  void promote(tpal_join_record &record, const tpal_site &site, void *closure,
               bool areAllPromoted);

  /// Has the entry point with this `frame` return as though a signal had
  /// arrived at once.
  __attribute__((always_inline)) void returnIntoTwin(void *frame) {
#if defined(__x86_64__)
    auto *returnAddress = static_cast<volatile uintptr_t *>(frame) + 1;
    uintptr_t pc = *returnAddress;
    if (rollForward(pc)) {
      *returnAddress = pc;
      rollforwards.increment();
    }
#endif
  }

  /// Whether every point calls `beat`, which then counts them.
  bool hasTestBeats() const { return isForTests(settings.source); }

  /// Sets the pool and this thread up for a module.
  void obey(const tpal_descriptor &descriptor) {
    if (!covers(met, descriptor) || edition != Edition::get())
      adopt(descriptor);
  }

  /// Has the next region pass its demands on again, with this stack's size.
  void forgetDemands() { met = {}; }

  /// The life of a pool thread, which may use `spareStack` bytes more than any
  /// task needs.
  void serve(unsigned seat, size_t spareStack);

  /// For the signal handler, on this thread.
  void takeSignal(bool isTick, void *context);

  /// Makes every thread that is in a kernel look for a failure at its next
  /// point. Safe in a signal handler.
  static void alertAll();

  /// A position in the nesting of scopes and forks, to return to on a failure.
  struct Checkpoint {
    Scope *scope = nullptr;
    Call *call = nullptr;
    size_t numUnjoined = 0;
    Place place = Place::Outside;
    size_t recordedDepth = 0;
  };
  Checkpoint getCheckpoint() const {
    return {worker.getScope(), call, unjoined.size(),
            handle.pacemaker.getPlace(), recorder ? recorder->getDepth() : 0};
  }

  /// Joins the tasks forked since `checkpoint`, without starting any, and
  /// leaves the regions entered since.
  void abandonSince(Checkpoint checkpoint);

  Worker &getWorker() { return worker; }
  Pacemaker &getPacemaker() { return handle.pacemaker; }
  /// Null unless there is a trace or a profile.
  const Recorder *getRecorder() const { return recorder.get(); }

  /// Beside the scheduler's; docs/runtime.md says what each counts.
  Counter beats, rollforwards, signals;

private:
  /// What a `tpal_worker` points to.
  struct Handle {
    /// First, because generated code finds its fields at fixed offsets.
    Pacemaker pacemaker;
    ThreadState &thread;
  };

  tpal_worker *asHandle() { return reinterpret_cast<tpal_worker *>(&handle); }
  BeatFlag &getFlag() { return handle.pacemaker.getFlag(); }

  void prepareForTask() override;
  void runStolen(Task &task, tpal_mark *newest) override;
  void runReclaimed(Task &task, tpal_mark *newest) override;
  void notePromotion() override {
    if (recorder)
      recorder->notePromotion();
  }
  void beginWait(const Task &task) override;
  void continueWait(const Task &task) override;
  void endWait() override;
  bool hasRoomForAnyTask() const override;
  void noteRequest(Nanoseconds time, bool isRepeated) override {
    handle.pacemaker.noteRequest(time, isRepeated);
  }

  void adopt(const tpal_descriptor &descriptor);
  void catchUp(uint64_t newEdition);

  void leaveRegion(Scope *outer, Call *outerCall, Place place);
  void finish(Job &job, tpal_mark *newest);
  /// Also unwinds, if the call has failed.
  void takeAlert();
  /// Tells the recorder that the program's code is about to run.
  void resumeRecording();

  bool isBeatDue();
  void takeBeat(tpal_mark *newest);
  void takeRecordedBeat(tpal_mark *newest);

  Handle handle{{}, *this};
  Worker worker;

  ThreadPool &threads;
  /// What the innermost scope belongs to; null if that cannot fail.
  Call *call = nullptr;
  const std::unique_ptr<Recorder> recorder;
  /// The demands that this thread has passed on to the pool.
  tpal_descriptor met{};
  /// The edition that this thread has caught up with.
  uint64_t edition = 0;
  Settings settings;

  bool isPoolThread = false;
  /// With its frames above this, a thread has room for any task.
  uintptr_t spareStackEnd = UINTPTR_MAX;
  TestBeats testBeats;
  /// Under `steal:SEED`, the task that the running beat has forked.
  Task *toHandOver = nullptr;
  /// The tasks of calls that can fail, oldest first.
  std::vector<Job *> unjoined;
  JobStore store;

  static inline thread_local ThreadState *current = nullptr;
};

} // namespace tpal

#endif // TPAL_RUNTIME_HOST_THREADSTATE_H
