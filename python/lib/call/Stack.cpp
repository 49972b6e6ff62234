//===- Stack.cpp - Each thread's limit for recursion ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Stack.h"

#include "../StackCheck.h"
#include "tpal/abi.h"

using namespace mlir::tpal::python;

/// It starts above any stack, so that a thread's first check sets it. Static
/// TLS puts it at the same offset in every thread.
[[gnu::tls_model("initial-exec")]] static thread_local uintptr_t limit =
    UINTPTR_MAX;

static void onLowStack() {
  uint64_t room = tpal_stack_room();
  if (room == 0)
    tpal_fail("error: recursion: too deep for the thread's stack");
  auto here = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  limit = room < here ? here - room : 0;
}

void *mlir::tpal::python::lookupStackCheck(std::string_view symbol) {
  if (symbol == kStackIsLow)
    return reinterpret_cast<void *>(onLowStack);
  if (symbol != kStackLimitOffset)
    return nullptr;
  return reinterpret_cast<char *>(&limit) -
         reinterpret_cast<uintptr_t>(__builtin_thread_pointer());
}
