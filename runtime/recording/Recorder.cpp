//===- Recorder.cpp - Records what one worker does ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "recording/Recorder.h"

#include <utility>

using namespace tpal;

Recorder::Recorder(unsigned worker, const Settings &settings)
    : isTracing(settings.tracePath != nullptr), lastTask(worker),
      stopwatch(/*ignoresPreemption=*/settings.profilePath != nullptr) {}

void Recorder::pause() {
  Nanoseconds lap = stopwatch.stop();
  unlogged.time += lap;
  programTime += lap;
}

void Recorder::append(Event::Kind kind, const tpal_site *site, uint64_t task) {
  pause();
  if (EventLog::isFull())
    return;
  Nanoseconds time = getTimestamp();
  log.append({kind, site ? sources.getNumber(*site) : 0, task, time,
              std::exchange(unlogged, {})});
}

void Recorder::openRegion(const tpal_site &site, bool imaginesWorkers) {
  append(Event::Kind::Region, &site);
  if (slices.empty())
    share = reserve = imaginesWorkers ? kImaginedWorkers : 0;
  strandStart = programTime;
  slices.push_back({/*isLogged=*/true});
}

void Recorder::openTask(const Job &task, bool isStolen) {
  append(isStolen ? Event::Kind::StolenTask : Event::Kind::Task, task.site,
         task.number);
  strandStart = programTime;
  isEnteringLoop = task.site->is_loop != 0;
  slices.push_back(
      {/*isLogged=*/true, std::exchange(share, task.share), programTime});
}

void Recorder::open(Event::Kind kind, const Job *task) {
  pause();
  if (isTracing)
    append(kind, task ? task->site : nullptr, task ? task->number : 0);
  slices.push_back({/*isLogged=*/isTracing});
}

void Recorder::openBeat() {
  open(Event::Kind::Beat);
  if (share <= 1 && reserve != 0 && programTime - strandStart >= kLongStrand) {
    reserve -= kReinforcement;
    share = kReinforcement;
  }
}

void Recorder::close(Event::Kind kind) {
  Slice slice = slices.back();
  slices.pop_back();
  if (slice.isLogged)
    append(kind);
  share = slice.outerShare.value_or(share);
}

void Recorder::closeTask(Job &task) {
  pause();
  bool hasPaid = programTime - slices.back().startedAt >= Credits::kStealCost;
  task.share = hasPaid ? share : 0;
  close();
}

void Recorder::abandonTo(size_t depth) {
  while (slices.size() > depth)
    close(Event::Kind::Abandon);
  if (depth != 0)
    resume();
}

void Recorder::noteFork(Job &task) {
  // A hand-written fork need not be in a handler.
  bool wasRunning = stopwatch.isRunning();
  task.number = lastTask += uint64_t{1} << Event::kWorkerBits;
  task.share = share / 2;
  share -= task.share;
  append(Event::Kind::Fork, task.site, task.number);
  strandStart = programTime;
  if (wasRunning)
    resume();
}

void Recorder::notePromotion() {
  if (isTracing)
    append(Event::Kind::Promotion);
}

void Recorder::noteJoin(const Job &task) {
  share += task.share;
  append(Event::Kind::Join, nullptr, task.number);
}
