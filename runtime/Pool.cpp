//===- Pool.cpp - The process's workers -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Pool.h"

#include "Worker.h"

#include <algorithm>
#include <pthread.h>

using namespace tpal;

Pool &Pool::get() {
  // Never destroyed: its threads outlive every static destructor.
  static Pool *pool = new Pool;
  return *pool;
}

const std::vector<Worker *> &Pool::getAllWorkers() {
  static const auto *none = new std::vector<Worker *>;
  const std::vector<Worker *> *all =
      get().workers.load(std::memory_order_acquire);
  return all ? *all : *none;
}

Worker &Pool::addWorker() {
  std::vector<Worker *> &all = versions.emplace_back(getAllWorkers());
  all.push_back(new Worker(*this, all.size()));
  // Publishes the worker to `pickOtherThan`.
  workers.store(&all, std::memory_order_release);
  return *all.back();
}

void Pool::startThreads() {
  unsigned size = Settings::get().workers;
  oversubscribed = size > countUsableCpus();
  for (unsigned started = 1; started < size; ++started) {
    startWatching();
    if (!addWorker().startThread(/*first=*/nullptr)) {
      // A smaller pool computes the same.
      watching.fetch_sub(1, std::memory_order_relaxed);
      break;
    }
  }
}

void Pool::require(const tpal_descriptor &descriptor, size_t callerStack) {
  std::lock_guard lock(mutex);
  demands = merge(demands, descriptor);
  fullStack = std::max(fullStack, callerStack);
  stackSize.store(getStackBytes(demands, fullStack), std::memory_order_relaxed);
  if (edition.fetch_add(1, std::memory_order_relaxed) == 0)
    startThreads();
}

tpal_descriptor Pool::getDemands() {
  std::lock_guard lock(mutex);
  return demands;
}

Worker &Pool::attachCaller() {
  // A key's destructor, unlike a thread_local's, runs for a worker that is
  // attached while the thread is already exiting.
  static const pthread_key_t retirement = [] {
    pthread_key_t key;
    pthread_key_create(&key, [](void *worker) {
      Worker::unbindThisThread();
      std::lock_guard lock(get().mutex);
      get().retired.push_back(static_cast<Worker *>(worker));
    });
    return key;
  }();

  Pool &pool = get();
  std::lock_guard lock(pool.mutex);
  Worker *worker;
  if (pool.retired.empty()) {
    worker = &pool.addWorker();
  } else {
    worker = pool.retired.back();
    pool.retired.pop_back();
  }
  worker->bindToThisThread();
  pthread_setspecific(retirement, worker);
  return *worker;
}

bool Pool::needsWatching() const {
  const std::vector<Worker *> &all = getAllWorkers();
  return std::any_of(all.begin(), all.end(),
                     [](Worker *worker) { return worker->needsWatching(); });
}

void Pool::wakeOne() {
  {
    std::lock_guard lock(mutex);
    if (hasWatcher())
      return;
    // Counted as watching at once, so that nobody wakes a second one.
    --parked;
    ++watching;
    ++wakeUps;
  }
  wakeUp.notify_one();
}

void Pool::park() {
  constexpr std::chrono::microseconds kLastLookDelay(200);
  std::unique_lock lock(mutex);
  ++parked;
  --watching;
  auto isWoken = [&] { return wakeUps != 0; };
  if (!wakeUp.wait_for(lock, kLastLookDelay, isWoken)) {
    if (!hasWatcher() && needsWatching()) {
      --parked;
      ++watching;
      return;
    }
    wakeUp.wait(lock, isWoken);
  }
  --wakeUps;
}
