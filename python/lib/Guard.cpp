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

#include "Guard.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/raw_ostream.h"

#include <array>
#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <fcntl.h>
#include <fstream>
#include <memory>
#include <mutex>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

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

constexpr std::array kSignals = {SIGABRT, SIGBUS,  SIGFPE,
                                 SIGILL,  SIGSEGV, SIGTRAP};
constexpr size_t kSignalStackBytes = size_t{64} << 10;

static thread_local Guard *innermost;

/// The handlers are the process's, so they are ours only while a guard exists.
static std::mutex handlersMutex;
static unsigned numGuards;
static std::array<struct sigaction, NSIG> hostHandlers;

[[noreturn]] static void land(const char *reason) {
  std::strncpy(innermost->reason.data(), reason, innermost->reason.size() - 1);
  siglongjmp(innermost->landing, 1);
}

static void onSignal(int signal) {
  if (innermost)
    land(strsignal(signal));
  // Another thread has crashed, and will do so again for the host's handler.
  sigaction(signal, &hostHandlers[signal], nullptr);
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
  struct sigaction action = {};
  action.sa_handler = onSignal;
  // With no signal blocked, the jump need not restore the mask.
  action.sa_flags = SA_ONSTACK | SA_NODEFER;
  for (int signal : kSignals)
    sigaction(signal, &action, &hostHandlers[signal]);
  llvm::install_fatal_error_handler(onFatalError);
}

Guard::~Guard() {
  innermost = outer;
  sigaltstack(&outerStack, nullptr);

  std::lock_guard lock(handlersMutex);
  if (--numGuards > 0)
    return;
  for (int signal : kSignals)
    sigaction(signal, &hostHandlers[signal], nullptr);
  llvm::remove_fatal_error_handler();
}

std::optional<std::string>
mlir::tpal::python::runGuarded(llvm::function_ref<void()> action) {
  Guard guard;
  if (sigsetjmp(guard.landing, /*savemask=*/0))
    return guard.reason.data();
  action();
  return std::nullopt;
}

/// Makes this process die quietly on a crash, an endless loop or a huge buffer.
static void confineChild(size_t inputBytes) {
  auto limit = [](auto resource, rlim_t value) {
    rlimit both = {value, value};
    setrlimit(resource, &both);
  };
  size_t mappedPages = 0;
  std::ifstream("/proc/self/statm") >> mappedPages;
  if (mappedPages > 0)
    limit(RLIMIT_AS,
          mappedPages * getpagesize() + (size_t{1} << 30) + 1024 * inputBytes);
  limit(RLIMIT_CPU, 2 + (inputBytes >> 17));
  limit(RLIMIT_CORE, 0);
  for (int signal : kSignals)
    std::signal(signal, [](int) { _exit(1); });
  close(STDERR_FILENO);
}

std::optional<std::string>
mlir::tpal::python::runInChild(llvm::function_ref<std::string()> action,
                               size_t inputBytes) {
  std::array<int, 2> ends;
  if (pipe2(ends.data(), O_CLOEXEC) != 0)
    throw std::system_error(errno, std::generic_category(), "pipe");
  auto [reader, writer] = ends;
  pid_t child = fork();
  if (child == 0) {
    confineChild(inputBytes);
    try {
      // The null says that it is whole. The host may reap the exit status.
      llvm::raw_fd_ostream(writer, /*shouldClose=*/false) << action() << '\0';
    } catch (...) {
      _exit(1);
    }
    _exit(0);
  }
  int forkError = errno;
  close(writer);
  llvm::SmallString<0> output;
  llvm::consumeError(llvm::sys::fs::readNativeFileToEOF(reader, output));
  close(reader);
  if (child < 0)
    throw std::system_error(forkError, std::generic_category(), "fork");
  llvm::sys::RetryAfterSignal(-1, waitpid, child, nullptr, 0);
  if (output.empty() || output.pop_back_val() != '\0')
    return std::nullopt;
  return std::string(output);
}
