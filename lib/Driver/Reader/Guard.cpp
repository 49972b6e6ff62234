//===- Guard.cpp - Survive a crash inside MLIR ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// llvm::CrashRecoveryContext does the same, but its handler has no stack of its
// own, so it cannot survive an overflow.
//
//===----------------------------------------------------------------------===//

#include "TPAL/Driver/Reader/Guard.h"

#include "CrashSignals.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Signals.h"

#include <array>
#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <ctime>
#include <memory>
#include <mutex>
#include <pthread.h>
#include <unistd.h>

using namespace mlir::tpal;

namespace {

/// While one exists, a crash of its thread jumps to `landing`.
class Guard {
public:
  Guard();
  ~Guard();

  sigjmp_buf landing;
  /// Not a string, since a signal handler may not allocate.
  std::array<char, 256> reason = {};

private:
  Guard *outer;
  stack_t outerStack;
};

} // namespace

constexpr size_t kSignalStackBytes = size_t{64} << 10;
/// Only address space, until it is used.
constexpr size_t kCompilationStackBytes = size_t{256} << 20;
constexpr time_t kHeapCheckSeconds = 5;

static thread_local Guard *innermost;

/// The handlers are the process's, so they are ours only while a guard exists.
static std::mutex handlersMutex;
static unsigned numGuards;
static std::array<struct sigaction, NSIG> hostHandlers;

[[noreturn]] static void land(const char *reason) {
  std::strncpy(innermost->reason.data(), reason, innermost->reason.size() - 1);
  siglongjmp(innermost->landing, 1);
}

/// Whether the thread that takes a signal has caused it, by a fault or `abort`.
static bool isOwnCrash(const siginfo_t &info) {
  return info.si_code > 0 ||
         (info.si_code == SI_TKILL && info.si_pid == getpid()) ||
         (info.si_code == SI_TIMER && info.si_value.sival_ptr == innermost);
}

static void onSignal(int signal, siginfo_t *info, void *context) {
  if (innermost && isOwnCrash(*info))
    land(strsignal(signal));
  // It was sent, or another thread has crashed. Either is the host's affair.
  const struct sigaction &host = hostHandlers[signal];
  if (host.sa_handler == SIG_IGN && info->si_code <= 0)
    return;
  if (host.sa_handler == SIG_DFL || host.sa_handler == SIG_IGN ||
      (host.sa_flags & SA_RESETHAND)) {
    sigaction(signal, &host, nullptr);
    // A fault happens again by itself.
    if (info->si_code <= 0 || signal == SIGTRAP)
      raise(signal);
    return;
  }
  // The mask is restored when this returns.
  sigset_t blocked = host.sa_mask;
  if (!(host.sa_flags & SA_NODEFER))
    sigaddset(&blocked, signal);
  pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
  if (host.sa_flags & SA_SIGINFO)
    host.sa_sigaction(signal, info, context);
  else
    host.sa_handler(signal);
}

static void onFatalError(void *, const char *reason, bool) {
  if (innermost)
    land(reason);
  std::fprintf(stderr, "LLVM ERROR: %s\n", reason);
}

Guard::Guard() : outer(innermost) {
  static thread_local auto memory = std::make_unique<char[]>(kSignalStackBytes);
  stack_t stack = {};
  stack.ss_sp = memory.get();
  stack.ss_size = kSignalStackBytes;
  sigaltstack(&stack, &outerStack);
  innermost = this;

  std::lock_guard lock(handlersMutex);
  if (numGuards++ > 0)
    return;
  for (int signal : kCrashSignals) {
    struct sigaction host;
    sigaction(signal, nullptr, &host);
    // The host may have put back what it found while a guard existed.
    if (host.sa_sigaction != onSignal)
      hostHandlers[signal] = host;
    struct sigaction action = {};
    action.sa_sigaction = onSignal;
    // With no signal blocked, the jump need not restore the mask.
    action.sa_flags =
        SA_SIGINFO | SA_ONSTACK | SA_NODEFER | (host.sa_flags & SA_RESTART);
    sigaction(signal, &action, nullptr);
  }
  llvm::install_fatal_error_handler(onFatalError);
}

Guard::~Guard() {
  innermost = outer;
  sigaltstack(&outerStack, nullptr);

  std::lock_guard lock(handlersMutex);
  if (--numGuards > 0)
    return;
  for (int signal : kCrashSignals) {
    // A handler that the host has installed meanwhile stays.
    struct sigaction current;
    sigaction(signal, nullptr, &current);
    if (current.sa_sigaction == onSignal)
      sigaction(signal, &hostHandlers[signal], nullptr);
  }
  llvm::remove_fatal_error_handler();
}

/// A crash inside the allocator leaves it locked or damaged, and then nothing
/// can go on. So this walks the heap, with a deadline, and else exits.
static void checkHeap(Guard &guard) {
  if (sigsetjmp(guard.landing, /*savemask=*/0)) {
    std::fputs("error: MLIR crashed inside the memory allocator\n", stderr);
    llvm::sys::RunInterruptHandlers();
    std::_Exit(1);
  }
  sigevent event = {};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = SIGABRT;
  event.sigev_value.sival_ptr = &guard;
  // Older versions of glibc have no public name for this field.
  event._sigev_un._tid = gettid();
  timer_t deadline;
  if (timer_create(CLOCK_MONOTONIC, &event, &deadline) != 0)
    return;
  itimerspec delay = {};
  delay.it_value.tv_sec = kHeapCheckSeconds;
  timer_settime(deadline, /*flags=*/0, &delay, nullptr);
  llvm::sys::Process::GetMallocUsage();
  timer_delete(deadline);
}

std::optional<std::string>
mlir::tpal::runGuarded(llvm::function_ref<void()> action) {
  Guard guard;
  if (sigsetjmp(guard.landing, /*savemask=*/0)) {
    checkHeap(guard);
    return guard.reason.data();
  }
  action();
  return std::nullopt;
}

std::optional<std::string>
mlir::tpal::runCompilation(llvm::function_ref<void()> action) {
  struct Job {
    llvm::function_ref<void()> action;
    std::optional<std::string> crash;
  } job = {action, std::nullopt};
  auto run = [](void *argument) -> void * {
    Job &own = *static_cast<Job *>(argument);
    own.crash = runGuarded(own.action);
    return nullptr;
  };

  // LLVM's threads end the process if they cannot start.
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kCompilationStackBytes);
  pthread_t thread;
  if (pthread_create(&thread, &attributes, run, &job) == 0)
    pthread_join(thread, nullptr);
  else
    run(&job);
  pthread_attr_destroy(&attributes);
  return job.crash;
}
