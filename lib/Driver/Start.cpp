//===- Start.cpp - Running an entry point as a program --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Executables link this with the C compiler, so it may use only libc and the
// runtime.
//
//===----------------------------------------------------------------------===//

#include "TPAL/Driver/Start.h"

#include "StackOverflow.h"
#include "tpal/tpal.h"

#include <algorithm>
#include <cstdio>
#include <pthread.h>
#include <sys/resource.h>

namespace {
struct Call {
  void *entry;
  bool hasStatus;
  int status;
};
} // namespace

static void *run(void *argument) {
  Call &call = *static_cast<Call *>(argument);
  mlir::tpal::reportStackOverflows();
  if (call.hasStatus)
    call.status = reinterpret_cast<int (*)()>(call.entry)();
  else
    reinterpret_cast<void (*)()>(call.entry)();
  if (const char *message = tpal_take_error()) {
    std::fflush(stdout);
    std::fprintf(stderr, "%s\n", message);
    call.status = 1;
  }
  return nullptr;
}

/// Marks make the frames of a parallel recursion larger than the serial ones,
/// so it gets a multiple of the stack limit. Returns whether the call was made.
static bool runOnLargeStack(Call &call) {
  constexpr rlim_t kGrowth = 8, kLargest = rlim_t{1} << 31;
  rlimit limit;
  if (getrlimit(RLIMIT_STACK, &limit) != 0 || limit.rlim_cur >= kLargest)
    return false;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes,
                            std::min(limit.rlim_cur * kGrowth, kLargest));
  pthread_t thread;
  bool started = pthread_create(&thread, &attributes, run, &call) == 0;
  pthread_attr_destroy(&attributes);
  if (started)
    pthread_join(thread, nullptr);
  return started;
}

int tpal_start(void *entry, int hasStatus, int needsLargeStack) {
  if (!tpal_settings_are_valid())
    return 1;
  Call call{entry, hasStatus != 0, /*status=*/0};
  if (!needsLargeStack || !runOnLargeStack(call))
    run(&call);
  if (std::fflush(stdout) == 0 && !std::ferror(stdout))
    return call.status;
  std::fputs("error: cannot write the program's standard output\n", stderr);
  return 1;
}
