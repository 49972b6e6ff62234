//===- Descriptor.cpp - What modules ask of the runtime -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Descriptor.h"

#include "Pool.h"
#include "Worker.h"

#include <algorithm>
#include <pthread.h>
#include <utility>

using namespace tpal;

tpal_descriptor tpal::merge(const tpal_descriptor &lhs,
                            const tpal_descriptor &rhs) {
  return {TPAL_ABI_VERSION,
          std::max(lhs.closure_bytes, rhs.closure_bytes),
          std::max(lhs.deque_capacity, rhs.deque_capacity),
          std::max(lhs.deque_policy, rhs.deque_policy),
          std::max(lhs.task_pool, rhs.task_pool),
          std::max(lhs.stack_kb, rhs.stack_kb),
          std::max(lhs.full_stacks, rhs.full_stacks)};
}

size_t tpal::getStackBytes(const tpal_descriptor &descriptor,
                           size_t fullStack) {
  // The kernel may refuse a mapping that is larger than memory.
  constexpr size_t kLargestMultiple = size_t{1} << 30;
  size_t bytes = size_t{descriptor.stack_kb} * 1024 +
                 std::min(descriptor.full_stacks * fullStack,
                          std::max(fullStack, kLargestMultiple));
  if (std::optional<uint32_t> kb = Settings::get().stackKb)
    bytes = size_t{*kb} * 1024;
  return std::max(bytes, size_t{TPAL_MIN_STACK_KB} * 1024);
}

void Worker::adopt(const tpal_descriptor &descriptor) {
  if (descriptor.abi_version != TPAL_ABI_VERSION)
    tpal_fail("tpal: error: this kernel was compiled for another version of "
              "the runtime's ABI; compile it again");
  // A pool thread's stack is already a multiple of its callers'.
  bool setsFullStack = descriptor.full_stacks != 0 && stackSize == 0;
  pool.require(descriptor, setsFullStack ? chooseWorkerStackSize() : 0);
  met = merge(met, descriptor);
  catchUp();
}

void Worker::catchUp() {
  edition = pool.getEdition();
  tpal_descriptor demands = pool.getDemands();
  deque.configure(settings.dequeCapacity.value_or(demands.deque_capacity),
                  settings.dequePolicy.value_or(demands.deque_policy) ==
                      TPAL_DEQUE_NEWEST);
  uint32_t numTasks = settings.taskPool.value_or(demands.task_pool);
  store.reserve(numTasks,
                settings.closureBytes.value_or(demands.closure_bytes));
  unjoined.reserve(numTasks);
}

bool Worker::startThread(Task *first) {
  auto live = [](void *argument) -> void * {
    Worker &worker = *static_cast<Worker *>(argument);
    pthread_setname_np(pthread_self(), "tpal-worker");
    worker.bindToThisThread();
    worker.catchUp();
    if (worker.firstTask) {
      worker.runStolen(*worker.firstTask);
      worker.pool.startWatching();
    }
    worker.serve();
  };
  firstTask = first;
  size_t previous = std::exchange(stackSize, pool.getStackSize());
  if (startDetachedThread(stackSize, live, this))
    return true;
  stackSize = previous;
  return false;
}

void Worker::prepareFor(Task &task) {
  // Only a pool thread steals outside any scope. A join helps with tasks that
  // could have run on its stack serially.
  if (!scope && stackSize < pool.getStackSize()) {
    if (startThread(&task)) {
      unbindThisThread();
      pthread_exit(nullptr);
    }
    // A task cannot be given back, and must not overflow this stack.
    task.body = [](tpal_worker *, tpal_mark *, void *) {
      tpal_fail("tpal: error: cannot start a thread with the stack that this "
                "kernel needs");
    };
  }
  if (edition != pool.getEdition())
    catchUp();
}
