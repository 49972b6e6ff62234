//===- Stack.cpp - Each thread's limit for recursion ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Stack.h"

#include "../StackCheck.h"
#include "Runtime.h"

#include <sys/resource.h>
#include <utility>

using namespace mlir::tpal::python;

/// It starts above any stack, so that a thread's first check sets it. Static
/// TLS puts it at the same offset in every thread.
[[gnu::tls_model("initial-exec")]] static thread_local uintptr_t limit =
    UINTPTR_MAX;

static uint64_t requireRoom(const Runtime &runtime) {
  uint64_t room = runtime.measureStackRoom();
  if (room == 0)
    runtime.fail("error: recursion: too deep for the thread's stack");
  return room;
}

static void checkSimulatedStack() { requireRoom(Runtime::getSimulator()); }

static void onLowStack() {
  uint64_t room = requireRoom(Runtime::getReal());
  auto here = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  limit = room < here ? here - room : 0;
}

void *mlir::tpal::python::lookupStackCheck(std::string_view symbol) {
  if (symbol == kStackIsLow)
    return reinterpret_cast<void *>(onLowStack);
  if (symbol == kCheckSimulatedStack)
    return reinterpret_cast<void *>(checkSimulatedStack);
  if (symbol != kStackLimitOffset)
    return nullptr;
  return reinterpret_cast<char *>(&limit) -
         reinterpret_cast<uintptr_t>(__builtin_thread_pointer());
}

void mlir::tpal::python::followStackLimit() {
  static rlim_t known = 0;
  rlimit current = {};
  getrlimit(RLIMIT_STACK, &current);
  if (std::exchange(known, current.rlim_cur) == current.rlim_cur)
    return;
  limit = UINTPTR_MAX;
  tpal_forget_stack();
}
