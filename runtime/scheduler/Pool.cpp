//===- Pool.cpp - The process's workers -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "scheduler/Pool.h"

#include "platform/linux/Process.h"
#include "platform/linux/SignalStack.h"
#include "scheduler/Worker.h"

#include <algorithm>

using namespace tpal;

/// Never destroyed: its threads outlive every static destructor.
static std::atomic<Pool *> instance{nullptr};
static const std::vector<Worker *> kNone;

Pool &Pool::get() {
  ProcessLock lock;
  if (!instance)
    instance = new Pool;
  return *instance;
}

/// Retires a caller's worker when its thread ends. A key's destructor, unlike a
/// thread_local's, runs for one that is attached while the thread is exiting.
static pthread_key_t getRetirementKey() {
  ProcessLock lock;
  static const pthread_key_t retirement = [] {
    pthread_key_t key;
    pthread_key_create(&key, [](void *) {
      if (Worker *worker = Worker::getCurrent())
        Pool::get().retire(*worker);
    });
    return key;
  }();
  return retirement;
}

void Pool::abandon() {
  instance = nullptr;
  Worker::unbindThisThread();
}

const std::vector<Worker *> &Pool::getAllWorkers() {
  const Pool *pool = instance;
  const std::vector<Worker *> *all =
      pool ? pool->workers.load(std::memory_order_acquire) : nullptr;
  return all ? *all : kNone;
}

Worker &Pool::takeWorker() {
  if (!retired.empty()) {
    Worker *worker = retired.back();
    retired.pop_back();
    return *worker;
  }
  std::vector<Worker *> &all = versions.emplace_back(getAllWorkers());
  all.push_back(new Worker(*this, all.size()));
  // Publishes the worker to `pickOtherThan`.
  workers.store(&all, std::memory_order_release);
  return *all.back();
}

Worker &Pool::attachCaller() {
  Pool &pool = get();
  std::unique_lock lock(pool.mutex);
  Worker &worker = pool.takeWorker();
  lock.unlock();
  worker.bindToThisThread(/*isOfPool=*/false);
  pthread_setspecific(getRetirementKey(), &worker);
  return worker;
}

void Pool::retire(Worker &worker) {
  std::lock_guard lock(mutex);
  worker.getPacemaker().disconnect();
  Worker::unbindThisThread();
  retired.push_back(&worker);
}

unsigned Pool::getSize() {
  if (std::optional<unsigned> chosen = Settings::get().workers)
    return *chosen;
  std::lock_guard lock(mutex);
  return numCpus ? numCpus : countUsableCpus();
}

void Pool::dismissAllBut(size_t count) {
  if (threads.size() <= count)
    return;
  for (; threads.size() > count; threads.pop_back()) {
    threads.back().worker->setDismissed(true);
    ending.push_back(threads.back().handle);
  }
  watch.announceDismissals();
}

void Pool::startThreads(size_t count) {
  auto live = [](void *worker) -> void * {
    SignalStack signalStack;
    static_cast<Worker *>(worker)->serve();
    return nullptr;
  };
  while (threads.size() < count) {
    Worker &worker = takeWorker();
    worker.setDismissed(false);
    watch.startWatching();
    pthread_t handle;
    if (startThread(handle, "tpal-worker", stackSize + sizeof(SignalStack),
                    live, &worker) != 0) {
      // A smaller pool computes the same.
      watch.stopWatching();
      retired.push_back(&worker);
      return;
    }
    threads.push_back({handle, &worker});
  }
}

void Pool::require(const tpal_descriptor &descriptor, size_t callerStack) {
  std::lock_guard lock(mutex);
  if (!covers(demands, descriptor)) {
    demands = merge(demands, descriptor);
    Edition::advance();
  }
  fullStack = std::max(fullStack, callerStack);
  if (numCpus == 0)
    numCpus = countUsableCpus();
  unsigned size = Settings::get().workers.value_or(numCpus);
  watch.setSpare(size - std::min(size, numCpus));

  size_t needed = getStackBytes(demands, fullStack);
  dismissAllBut(needed > stackSize ? 0 : size - 1);
  stackSize = needed;
  auto hasEnded = [](pthread_t thread) {
    return pthread_tryjoin_np(thread, nullptr) == 0;
  };
  ending.erase(std::remove_if(ending.begin(), ending.end(), hasEnded),
               ending.end());
  startThreads(size - 1);
}

tpal_descriptor Pool::getDemands() {
  std::lock_guard lock(mutex);
  return demands;
}

bool Pool::shutDown() {
  std::unique_lock lock(mutex);
  for (Worker *worker : getAllWorkers())
    if (worker->getPacemaker().getPlace() != Place::Outside)
      return false;
  dismissAllBut(0);
  std::vector<pthread_t> dismissed = std::move(ending);
  lock.unlock();
  for (pthread_t thread : dismissed)
    pthread_join(thread, nullptr);
  pingThread.stop();

  lock.lock();
  for (Worker *worker : getAllWorkers())
    worker->getPacemaker().disconnect();
  numCpus = 0;
  Edition::advance();
  return true;
}

bool Pool::needsWatching() const {
  const std::vector<Worker *> &all = getAllWorkers();
  return std::any_of(all.begin(), all.end(),
                     [](Worker *worker) { return worker->needsWatching(); });
}

uint64_t Pool::countSteals() const {
  uint64_t total = 0;
  for (Worker *worker : getAllWorkers())
    total += worker->getCounters().steals.get();
  return total;
}
