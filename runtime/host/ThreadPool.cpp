//===- ThreadPool.cpp - The life of the pool's threads --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "host/ThreadPool.h"

#include "host/Process.h"
#include "host/ThreadState.h"

#include <algorithm>

using namespace tpal;

/// A thread has this fraction more stack than any task needs. While a join is
/// within that much, it may help with tasks that are not beneath its own.
static constexpr size_t kSpareStackDivisor = 8;

/// Not destroyed at exit: its threads outlive every static destructor.
static std::atomic<ThreadPool *> instance{nullptr};
static const std::vector<Desk *> kNone;

ThreadPool::ThreadPool() = default;
ThreadPool::~ThreadPool() = default;

ThreadPool &ThreadPool::get() {
  ProcessLock lock;
  if (!instance)
    instance = new ThreadPool;
  return *instance;
}

ThreadPool *ThreadPool::abandon() {
  ThreadState::unbindThisThread();
  return instance.exchange(nullptr);
}

const std::vector<Desk *> &ThreadPool::getAllDesks() {
  const ThreadPool *threads = instance;
  return threads ? threads->pool.getDesks() : kNone;
}

/// A key's destructor, unlike a thread_local's, runs for a caller that is
/// attached while its thread is exiting.
pthread_key_t ThreadPool::getRetirementKey() {
  ProcessLock lock;
  static const pthread_key_t retirement = [] {
    pthread_key_t key;
    pthread_key_create(&key, [](void *) {
      ThreadState *caller = ThreadState::getCurrent();
      if (!caller)
        return;
      ThreadPool &threads = get();
      std::lock_guard lock(threads.mutex);
      caller->getPacemaker().disconnect();
      ThreadState::unbindThisThread();
      threads.retiredCallers.push_back(caller);
    });
    return key;
  }();
  return retirement;
}

ThreadState &ThreadPool::createThread() {
  return *all.emplace_back(std::make_unique<ThreadState>(*this));
}

ThreadState &ThreadPool::attachCaller() {
  ThreadPool &threads = get();
  std::unique_lock lock(threads.mutex);
  if (threads.retiredCallers.empty())
    threads.retiredCallers.push_back(&threads.createThread());
  ThreadState &caller = *threads.retiredCallers.back();
  threads.retiredCallers.pop_back();
  lock.unlock();
  caller.bindToThisThread(/*isOfPool=*/false);
  pthread_setspecific(getRetirementKey(), &caller);
  return caller;
}

unsigned ThreadPool::getSize() {
  Settings settings = Settings::get();
  if (settings.workers)
    return *settings.workers;
  unsigned known = numCpus;
  return settings.getPoolSize(known ? known : countUsableCpus());
}

void ThreadPool::dismissAllBut(size_t count) {
  for (; serving.size() > count; serving.pop_back()) {
    ending.push_back(serving.back()->id);
    pool.dismiss(serving.back()->number);
  }
}

void ThreadPool::serve(void *argument) {
  Seat &seat = *static_cast<Seat *>(argument);
  seat.thread.serve(seat.number, seat.spareStack);
  std::lock_guard lock(seat.threads.mutex);
  seat.thread.getPacemaker().disconnect();
  ThreadState::unbindThisThread();
  seat.threads.freeSeats.push_back(&seat);
}

ThreadPool::Seat *ThreadPool::takeSeat() {
  if (!freeSeats.empty()) {
    Seat *seat = freeSeats.back();
    freeSeats.pop_back();
    return seat;
  }
  if (!pool.hasFreeSeat())
    return nullptr;
  ThreadState &thread = createThread();
  return &seats.emplace_back(
      Seat{*this, thread, pool.addSeat(thread.getWorker().getDesk())});
}

void ThreadPool::startThreads(size_t count) {
  // If one cannot start, a smaller pool computes the same.
  while (Seat *seat = serving.size() < count ? takeSeat() : nullptr) {
    seat->thread.getWorker().getDesk().setDismissed(false);
    seat->spareStack = stackSize / kSpareStackDivisor;
    if (startThread(seat->id, ThreadKind::Worker, stackSize + seat->spareStack,
                    serve, seat) != 0)
      return freeSeats.push_back(seat);
    serving.push_back(seat);
  }
}

void ThreadPool::require(const tpal_descriptor &descriptor,
                         size_t callerStack) {
  std::lock_guard lock(mutex);
  if (!covers(demands, descriptor)) {
    ProcessLock published;
    demands = merge(demands, descriptor);
    Edition::advance();
  }
  fullStack = std::max(fullStack, callerStack);
  if (numCpus == 0)
    numCpus = countUsableCpus();
  unsigned size = Settings::get().getPoolSize(numCpus);
  pool.watch.setSpare(size - std::min(size, numCpus.load()));

  size_t needed = getStackBytes(demands, fullStack);
  dismissAllBut(needed > stackSize ? 0 : size - 1);
  stackSize = needed;
  ending.erase(std::remove_if(ending.begin(), ending.end(), tryToJoinThread),
               ending.end());
  startThreads(size - 1);
}

tpal_descriptor ThreadPool::getDemands() {
  ProcessLock lock;
  return demands;
}

bool ThreadPool::shutDown() {
  std::unique_lock lock(mutex);
  for (const std::unique_ptr<ThreadState> &thread : all)
    if (thread->getPacemaker().getPlace() != Place::Outside)
      return false;
  dismissAllBut(0);
  std::vector<ThreadId> dismissed = std::move(ending);
  lock.unlock();
  for (ThreadId thread : dismissed)
    joinThread(thread);
  pingThread.stop();

  lock.lock();
  for (const std::unique_ptr<ThreadState> &thread : all)
    thread->getPacemaker().disconnect();
  numCpus = 0;
  Edition::advance();
  return true;
}
