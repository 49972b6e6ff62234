//===- StackOverflow.cpp - A message for an overflow ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "StackOverflow.h"

#include "platform/linux/SignalStack.h"

#include <atomic>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <new>
#include <string_view>
#include <tuple>
#include <unistd.h>

using tpal::SignalStack;

/// The fault of an overflow is no further than this from the stack pointer.
constexpr uintptr_t kReach = uintptr_t{64} << 10;

static struct sigaction earlier;

static uintptr_t getStackPointer(void *context) {
  [[maybe_unused]] auto &state =
      static_cast<ucontext_t *>(context)->uc_mcontext;
#if defined(__x86_64__)
  return state.gregs[REG_RSP];
#elif defined(__aarch64__)
  return state.sp;
#else
  return UINTPTR_MAX / 2;
#endif
}

[[noreturn]] static void reportAndExit() {
  // The workers of an endless recursion all overflow.
  static std::atomic_flag isReported = ATOMIC_FLAG_INIT;
  while (isReported.test_and_set())
    pause();
  if (ftrylockfile(stdout) == 0)
    std::fflush(stdout);
  constexpr std::string_view message =
      "error: stack overflow: a recursion is too deep, or an alloca too large, "
      "for `ulimit -s` or TPAL_STACK_KB\n";
  std::ignore = write(STDERR_FILENO, message.data(), message.size());
  _exit(1);
}

static void onFault(int signal, siginfo_t *info, void *context) {
  bool wasSent = info->si_code <= 0;
  uintptr_t offset =
      reinterpret_cast<uintptr_t>(info->si_addr) - getStackPointer(context);
  if (!wasSent && offset + kReach < 2 * kReach)
    reportAndExit();
  // A true fault happens again on return.
  sigaction(signal, &earlier, nullptr);
  if (wasSent)
    raise(signal);
}

void mlir::tpal::reportStackOverflows() {
  // Never destroyed, and not on the stack, all of which is the program's.
  alignas(SignalStack) static char memory[sizeof(SignalStack)];
  new (memory) SignalStack;

  struct sigaction action = {};
  action.sa_sigaction = onFault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaction(SIGSEGV, &action, &earlier);
}
