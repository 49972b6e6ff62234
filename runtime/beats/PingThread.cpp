//===- PingThread.cpp - The thread that makes periodic beats --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "beats/PingThread.h"

#include "beats/Pacemaker.h"

#include <algorithm>
#include <utility>

using namespace tpal;

int PingThread::start(Nanoseconds newPeriod) {
  std::lock_guard lock(mutex);
  if (period.exchange(newPeriod) != newPeriod)
    changed.post();
  if (thread)
    return 0;
  constexpr size_t kStackSize = 256 << 10;
  auto live = [](void *self) { static_cast<PingThread *>(self)->run(); };
  ThreadId started;
  int error = startThread(started, ThreadKind::Clock, kStackSize, live, this);
  if (!error)
    thread = started;
  return error;
}

void PingThread::stop() {
  std::lock_guard lock(mutex);
  period = 0;
  changed.post();
  if (std::optional<ThreadId> ending = std::exchange(thread, std::nullopt))
    joinThread(*ending);
}

bool PingThread::doesAnyWorkerWantPings() const {
  const std::vector<Desk *> &all = pool.getDesks();
  return std::any_of(all.begin(), all.end(), [](Desk *desk) {
    return Pacemaker::from(desk->flag).wantsPings();
  });
}

void PingThread::run() {
  Nanoseconds last = now();
  while (Nanoseconds interval = period) {
    if (!doesAnyWorkerWantPings()) {
      asleep = true;
      if (!doesAnyWorkerWantPings())
        changed.wait();
      asleep = false;
      last = now();
      continue;
    }

    if (changed.waitFor(last + interval - now()))
      continue;
    // Ticks that were missed are not made up for.
    Nanoseconds time = now();
    last = std::max(last + interval, time - interval);
    for (Desk *desk : pool.getDesks())
      Pacemaker::from(desk->flag).ping(time);
  }
}
