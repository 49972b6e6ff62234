//===- Machine.cpp - What the host gives us -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "platform/Machine.h"

#include "platform/linux/Cpus.h"
#include "platform/linux/SignalMask.h"
#include "platform/linux/SignalStack.h"

#include <algorithm>
#include <link.h>
#include <memory>
#include <sys/prctl.h>
#include <thread>

using namespace tpal;

unsigned tpal::countUsableCpus() {
  std::optional<cpu_set_t> mask = readAffinity();
  unsigned cpus =
      mask ? CPU_COUNT(&*mask) : std::thread::hardware_concurrency();
  return std::max(1U, std::min(cpus, readCpuQuota().value_or(cpus)));
}

/// glibc takes the loaded objects' thread-local storage out of a thread's
/// stack.
static size_t measureThreadLocalStorage() {
  size_t total = 0;
  auto addObject = [](dl_phdr_info *object, size_t, void *sum) {
    for (unsigned number = 0; number < object->dlpi_phnum; ++number) {
      const auto &segment = object->dlpi_phdr[number];
      if (segment.p_type == PT_TLS)
        *static_cast<size_t *>(sum) += segment.p_memsz + segment.p_align;
    }
    return 0;
  };
  dl_iterate_phdr(addObject, &total);
  return total;
}

ThreadId tpal::getThreadId() { return pthread_self(); }

namespace {
struct Start {
  ThreadKind kind;
  void (*run)(void *);
  void *argument;
};
} // namespace

static void *live(void *argument) {
  Start start = *std::unique_ptr<Start>(static_cast<Start *>(argument));
  // By default a sleep may last 50 microseconds longer than was asked.
  if (start.kind == ThreadKind::Clock)
    prctl(PR_SET_TIMERSLACK, 1);
  SignalStack signalStack;
  start.run(start.argument);
  return nullptr;
}

int tpal::startThread(ThreadId &thread, ThreadKind kind, size_t stackSize,
                      void (*run)(void *), void *argument) {
  std::optional<AllSignalsBlocked> inherited;
  if (kind == ThreadKind::Clock)
    inherited.emplace();
  auto *start = new Start{kind, run, argument};
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  int error =
      pthread_attr_setstacksize(&attributes, stackSize + sizeof(SignalStack) +
                                                 measureThreadLocalStorage());
  if (!error)
    error = pthread_create(&thread, &attributes, live, start);
  pthread_attr_destroy(&attributes);
  if (error) {
    delete start;
    return error;
  }

  pthread_setname_np(thread,
                     kind == ThreadKind::Clock ? "tpal-ping" : "tpal-worker");
  if (std::optional<cpu_set_t> mask = readAffinity())
    pthread_setaffinity_np(thread, sizeof(*mask), &*mask);
  return 0;
}

void tpal::joinThread(ThreadId thread) { pthread_join(thread, nullptr); }

bool tpal::tryToJoinThread(ThreadId thread) {
  return pthread_tryjoin_np(thread, nullptr) == 0;
}
