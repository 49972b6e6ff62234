//===- Rollforward.cpp - Moving a thread into the twin --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Rollforward.h"

#include "tpal/abi.h"

#include <atomic>
#include <csignal>
#include <mutex>
#include <ucontext.h>
#include <unistd.h>

using namespace tpal;

namespace {
/// A registered range. The signal handler reads these without a lock, so they
/// are reused but never freed, and a sequence count exposes a torn read.
struct Range {
  /// Odd while the range is being changed.
  std::atomic<uint64_t> version{0};
  std::atomic<uintptr_t> start{0};
  /// Also the offset of the twin. Zero in an unused range.
  std::atomic<uintptr_t> size{0};
  Range *next = nullptr;

  void assign(uintptr_t newStart, uintptr_t newSize) {
    ++version;
    start = newStart;
    size = newSize;
    ++version;
  }
};
} // namespace

static std::mutex registryMutex;
static std::atomic<Range *> ranges{nullptr};
static std::atomic<unsigned> numRegistered{0};
static std::atomic<uint64_t> numSignalled{0};

/// The lowest real-time signals are the likeliest to be the host's.
static int getSignal() { return SIGRTMIN + 5; }

bool tpal::rollForward(uintptr_t &pc) {
  for (Range *range = ranges; range; range = range->next) {
    uint64_t version = range->version;
    uintptr_t size = range->size;
    if (pc - range->start < size && version % 2 == 0 &&
        version == range->version) {
      pc += size;
      return true;
    }
  }
  return false;
}

void tpal::requestRollforward(pid_t thread) {
  if (numRegistered != 0)
    tgkill(getpid(), thread, getSignal());
}

uint64_t tpal::countSignalledRollforwards() { return numSignalled; }

static void handleSignal(int, siginfo_t *, void *context) {
#if defined(__x86_64__)
  greg_t &rip = static_cast<ucontext_t *>(context)->uc_mcontext.gregs[REG_RIP];
  uintptr_t pc = rip;
  if (rollForward(pc)) {
    rip = pc;
    ++numSignalled;
  }
#endif
}

static void installHandler() {
  struct sigaction action = {};
  action.sa_sigaction = handleSignal;
  action.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
  sigemptyset(&action.sa_mask);
  sigaction(getSignal(), &action, nullptr);
}

static uintptr_t getStart(const tpal_code *code) {
  return reinterpret_cast<uintptr_t>(code) + code->start;
}

static Range *findRange(uintptr_t start) {
  Range *range = ranges;
  while (range && range->start != start)
    range = range->next;
  return range;
}

void tpal_register_code(const tpal_code *code) {
  std::lock_guard lock(registryMutex);
  if (!ranges)
    installHandler();
  Range *range = findRange(0);
  if (!range) {
    range = new Range;
    range->next = ranges;
    ranges = range;
  }
  range->assign(getStart(code), code->twin_offset);
  ++numRegistered;
}

void tpal_unregister_code(const tpal_code *code) {
  std::lock_guard lock(registryMutex);
  if (Range *range = findRange(getStart(code))) {
    range->assign(0, 0);
    --numRegistered;
  }
}
