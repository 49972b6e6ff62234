//===- Stack.cpp - Each thread's limit for recursion ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Stack.h"

#include "../StackCheck.h"
#include "tpal/abi.h"

#include <algorithm>
#include <pthread.h>

using namespace mlir::tpal::python;

/// Left for what a recursion calls: the runtime, libraries and signal handlers.
static constexpr size_t kSpareBytes = size_t{256} << 10;

/// It starts above any stack, so that a thread's first check sets it. Static
/// TLS puts it at the same offset in every thread.
[[gnu::tls_model("initial-exec")]] static thread_local uintptr_t limit =
    UINTPTR_MAX;
static thread_local uintptr_t bottom = 0;

static void setLimit() {
  limit = 0;
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0)
    return;
  void *start = nullptr;
  size_t size = 0;
  pthread_attr_getstack(&attributes, &start, &size);
  pthread_attr_destroy(&attributes);
  bottom = reinterpret_cast<uintptr_t>(start);
  limit = bottom + std::min(kSpareBytes, size / 4);
}

static void onLowStack() {
  if (limit == UINTPTR_MAX)
    setLimit();
  auto here = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  // Below the bottom is some coroutine's stack, of which nothing is known.
  if (here < bottom)
    limit = 0;
  if (here < limit)
    tpal_fail("RecursionError: too deep for the thread's stack");
}

void *mlir::tpal::python::lookupStackCheck(std::string_view symbol) {
  if (symbol == kStackIsLow)
    return reinterpret_cast<void *>(onLowStack);
  if (symbol != kStackLimitOffset)
    return nullptr;
  return reinterpret_cast<char *>(&limit) -
         reinterpret_cast<uintptr_t>(__builtin_thread_pointer());
}
