//===- PingThread.cpp - Beats from a thread of their own ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "beats/PingThread.h"

#include "beats/Signal.h"
#include "scheduler/Pool.h"
#include "scheduler/Worker.h"

#include <algorithm>
#include <sys/prctl.h>
#include <utility>

using namespace tpal;

int PingThread::start(Nanoseconds newPeriod) {
  std::lock_guard lock(mutex);
  if (std::exchange(period, newPeriod) != newPeriod)
    changed.notify_one();
  if (thread)
    return 0;
  auto live = [](void *self) -> void * {
    static_cast<PingThread *>(self)->run();
    return nullptr;
  };
  constexpr size_t kStackSize = 256 << 10;
  pthread_t started;
  AllSignalsBlocked inherited;
  int error = startThread(started, "tpal-ping", kStackSize, live, this);
  if (!error)
    thread = started;
  return error;
}

void PingThread::stop() {
  std::unique_lock lock(mutex);
  std::optional<pthread_t> ending = std::exchange(thread, std::nullopt);
  lock.unlock();
  changed.notify_one();
  if (ending)
    pthread_join(*ending, nullptr);
}

void PingThread::wake() {
  if (!asleep)
    return;
  {
    std::lock_guard lock(mutex);
    asleep = false;
  }
  changed.notify_one();
}

static bool doesAnyWorkerWantPings() {
  const std::vector<Worker *> &all = Pool::getAllWorkers();
  return std::any_of(all.begin(), all.end(), [](Worker *worker) {
    return worker->getPacemaker().wantsPings();
  });
}

void PingThread::run() {
  // By default a sleep may last 50 microseconds longer than was asked.
  prctl(PR_SET_TIMERSLACK, 1);
  std::unique_lock lock(mutex);
  Nanoseconds last = now();
  while (thread) {
    if (!doesAnyWorkerWantPings()) {
      asleep = true;
      if (!doesAnyWorkerWantPings())
        changed.wait(lock, [&] { return !asleep || !thread; });
      asleep = false;
      last = now();
      continue;
    }

    std::chrono::steady_clock::time_point due(
        std::chrono::nanoseconds(last + period));
    if (changed.wait_until(lock, due) != std::cv_status::timeout)
      continue;
    // Ticks that were missed are not made up for.
    Nanoseconds time = now();
    last = std::max(last + period, time - period);
    lock.unlock();
    for (Worker *worker : Pool::getAllWorkers())
      worker->getPacemaker().ping(time);
    lock.lock();
  }
}
