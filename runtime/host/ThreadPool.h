//===- ThreadPool.h - The life of the pool's threads ------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_HOST_THREADPOOL_H
#define TPAL_RUNTIME_HOST_THREADPOOL_H

#include "beats/PingThread.h"
#include "platform/Machine.h"
#include "platform/Memory.h"
#include "scheduler/Pool.h"
#include "tpal/abi.h"

#include <deque>
#include <memory>
#include <vector>

namespace tpal {

class ThreadState;

class ThreadPool {
public:
  static ThreadPool &get();
  ~ThreadPool();

  /// Forgets the pool, and returns it. In the child of a fork it must be
  /// leaked.
  static ThreadPool *abandon();

  /// Returns the calling thread's state, and has it taken back at its end.
  static ThreadState &attachCaller();

  /// Adds a module's demands, and a caller's idea of a full stack, to the
  /// pool's. Then starts and dismisses threads, until there are as many as the
  /// settings say, with the stacks that the modules need.
  void require(const tpal_descriptor &descriptor, size_t callerStack);
  tpal_descriptor getDemands();

  /// Returns the number of workers that a kernel gets, counting its caller.
  unsigned getSize();

  /// Ends every thread and timer. Returns false, and does not, if a kernel is
  /// running.
  bool shutDown();

  /// Returns every thread's, past ones included; none before the first region.
  /// Safe in a signal handler.
  static const std::vector<Desk *> &getAllDesks();

  Pool &getPool() { return pool; }
  PingThread &getPingThread() { return pingThread; }

private:
  /// One of the pool's seats, and whoever serves in it.
  struct Seat {
    ThreadPool &threads;
    ThreadState &thread;
    unsigned number;
    size_t spareStack = 0;
    ThreadId id{};
  };

  ThreadPool();
  static pthread_key_t getRetirementKey();
  static void serve(void *seat);

  // These need the lock.
  ThreadState &createThread();
  Seat *takeSeat();
  void dismissAllBut(size_t count);
  void startThreads(size_t count);

  Pool pool;

  /// Guards the rest, and additions to `pool`.
  alignas(kCacheLine) Mutex mutex;
  std::vector<std::unique_ptr<ThreadState>> all;
  std::deque<Seat> seats;
  /// What was left by threads that have ended.
  std::vector<ThreadState *> retiredCallers;
  std::vector<Seat *> freeSeats;
  /// The threads that serve, and the stack that any task can do with.
  std::vector<Seat *> serving;
  size_t stackSize = 0;
  /// The threads that were dismissed, and have not been joined.
  std::vector<ThreadId> ending;
  size_t fullStack = kSmallestFullStack;

  // New threads read these while others are being started, so they must not
  // queue for that lock.
  /// The usable CPUs when the pool started; 0 until then.
  std::atomic<unsigned> numCpus{0};
  /// Changed under both locks, the second being the process's.
  tpal_descriptor demands{};

  PingThread pingThread{pool};
};

} // namespace tpal

#endif // TPAL_RUNTIME_HOST_THREADPOOL_H
