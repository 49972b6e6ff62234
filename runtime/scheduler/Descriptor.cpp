//===- Descriptor.cpp - What modules ask of the runtime -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "scheduler/Descriptor.h"

#include "scheduler/Pool.h"
#include "scheduler/Worker.h"

#include <algorithm>
#include <cstdio>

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

[[noreturn]] static void refuseVersion(uint32_t version) {
  // Nothing here may need a destructor, and the text must outlive the call.
  static thread_local char message[160];
  std::snprintf(
      message, sizeof(message),
      "tpal: error: this kernel was compiled for version %u of the "
      "runtime's ABI, but this runtime has version %u; compile it again",
      version, TPAL_ABI_VERSION);
  tpal_fail(message);
}

void Worker::adopt(const tpal_descriptor &descriptor) {
  if (descriptor.abi_version != TPAL_ABI_VERSION)
    refuseVersion(descriptor.abi_version);
  // Read first, so that a change from here on brings this worker back.
  uint64_t newEdition = Edition::get();
  // A pool thread's stack is already a multiple of its callers'.
  bool setsFullStack =
      descriptor.full_stacks > met.full_stacks && !isPoolThread;
  pool.require(descriptor, setsFullStack ? chooseWorkerStackSize() : 0);
  met = merge(met, descriptor);
  catchUp(newEdition);
}

void Worker::catchUp(uint64_t newEdition) {
  // The source cannot change under a running kernel.
  if (!scope) {
    uint64_t oldSeed = settings.sourceArgument;
    settings = Settings::get();
    if (edition == 0 || settings.sourceArgument != oldSeed) {
      random = Random(settings.sourceArgument * 8191 + index);
      pointsSinceBeat = 0;
    }
    poolSize = pool.getSize();
    pacemaker.connect(settings.getPacing(), /*hasThieves=*/poolSize > 1,
                      isPoolThread, pool.getPingThread());
    edition = newEdition;
  }

  tpal_descriptor demands = pool.getDemands();
  tasks.configure(settings.dequeCapacity.value_or(demands.deque_capacity),
                  settings.dequePolicy.value_or(demands.deque_policy) ==
                      TPAL_DEQUE_NEWEST);
  uint32_t numTasks = settings.taskPool.value_or(demands.task_pool);
  store.reserve(numTasks,
                settings.closureBytes.value_or(demands.closure_bytes));
  unjoined.reserve(numTasks);
}
