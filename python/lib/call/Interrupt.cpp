//===- Interrupt.cpp - Ctrl-C in a kernel ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Python's handler for SIGINT only sets a flag, which no kernel reads. So we
// put a hook in front of it, at the level of C, where Python does not see it.
//
// Each `signal.signal` removes the hook, and ipykernel calls that for every
// cell. Only a system call can tell, so one is made before each kernel, unless
// the very same call has already started in this tick of the coarse clock. That
// one returned within milliseconds, so this one should need no interrupting.
//
//===----------------------------------------------------------------------===//

#include "Interrupt.h"

#include "NumPy.h"
#include "tpal/tpal.h"

#include <array>
#include <atomic>
#include <csignal>
#include <ctime>
#include <dlfcn.h>
#include <pthread.h>

using namespace mlir::tpal::python;

static std::atomic<pthread_t> mainThread;
static std::atomic<bool> isMainInKernel = false;
static std::atomic<void (*)(int)> pythonHandler;

static bool isMainThread() {
  return pthread_equal(pthread_self(),
                       mainThread.load(std::memory_order_relaxed));
}

static void hook(int signal) {
  int error = errno;
  bool interrupts = isMainInKernel.load(std::memory_order_relaxed);
  if (interrupts && !isMainThread()) {
    pthread_kill(mainThread, signal);
  } else {
    pythonHandler.load()(signal);
    if (interrupts)
      tpal_interrupt(kInterrupted);
  }
  errno = error;
}

static bool isInInterpreter(void (*function)(int)) {
  Dl_info own = {}, interpreter = {};
  return dladdr(reinterpret_cast<void *>(function), &own) &&
         dladdr(reinterpret_cast<void *>(PyOS_setsig), &interpreter) &&
         own.dli_fbase == interpreter.dli_fbase;
}

static void installHook() {
  struct sigaction action = {};
  sigaction(SIGINT, nullptr, &action);
  if (action.sa_handler == hook)
    return;
  // The module `signal` is slower, as it looks each handler up in an enum.
  static py::handle module = py::module_::import("_signal").release();
  if (!module.attr("getsignal")(SIGINT).is(module.attr("default_int_handler")))
    return;
  // Python does not know of a handler that C code has installed.
  static void (*foreign)(int) = SIG_DFL;
  if (action.sa_handler == foreign)
    return;
  if (action.sa_handler != pythonHandler &&
      !isInInterpreter(action.sa_handler)) {
    foreign = action.sa_handler;
    return;
  }
  pythonHandler = std::exchange(action.sa_handler, hook);
  sigaction(SIGINT, &action, nullptr);
}

static bool hasJustRun(uint64_t call) {
  static std::array<uint64_t, 64> recent;
  timespec now = {};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  uint64_t stamp = call + now.tv_sec * 1'000'000'000 + now.tv_nsec;
  return std::exchange(recent[call % recent.size()], stamp) == stamp;
}

InterruptScope::InterruptScope(uint64_t call) {
  if (!isMainThread() || isMainInKernel.load(std::memory_order_relaxed))
    return;
  if (!hasJustRun(call))
    installHook();
  isOutermost = true;
  isMainInKernel.store(true, std::memory_order_relaxed);
}

InterruptScope::~InterruptScope() {
  if (isOutermost)
    isMainInKernel.store(false, std::memory_order_relaxed);
}

void InterruptScope::initialize() {
  py::object main = py::module_::import("threading").attr("main_thread")();
  mainThread = main.attr("ident").cast<pthread_t>();
  pthread_atfork(nullptr, nullptr, [] {
    if (!isMainThread())
      isMainInKernel = false;
    mainThread = pthread_self();
  });
}
