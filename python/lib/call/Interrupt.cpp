//===- Interrupt.cpp - Signal handlers in a kernel ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// At the level of C, Python's handler only sets a flag, which no kernel reads.
// So we put a hook in front of it, where Python does not see it. The hook has
// the runtime call back at the kernel's next point.
//
// Each `signal.signal` removes the hook, and ipykernel calls that for every
// cell. Only a system call can tell, so one is made before each kernel, unless
// the very same call has already started in this tick of the coarse clock. That
// one returned within milliseconds, so this one should need no interrupting.
//
//===----------------------------------------------------------------------===//

#include "Interrupt.h"

#include "NumPy.h"
#include "Stack.h"

#include <array>
#include <atomic>
#include <csignal>
#include <ctime>
#include <dlfcn.h>
#include <pthread.h>

using namespace mlir::tpal::python;

static std::atomic<pthread_t> mainThread;
/// That of the kernel which the main thread is in, if it is in one.
static std::atomic<const Runtime *> mainRuntime = nullptr;
static std::atomic<void (*)(int)> pythonHandler;

static bool isMainThread() {
  return pthread_equal(pthread_self(),
                       mainThread.load(std::memory_order_relaxed));
}

static void installHooks();

static void runHandlers() {
  const Runtime *runtime = mainRuntime.load(std::memory_order_relaxed);
  if (!runtime)
    return;
  PyGILState_STATE state = PyGILState_Ensure();
  if (!PyErr_Occurred()) {
    if (PyErr_CheckSignals() != 0)
      runtime->interrupt("interrupted");
    else // A handler may have set another, for a second Ctrl-C.
      installHooks();
  }
  PyGILState_Release(state);
}

static void hook(int signal) {
  int error = errno;
  const Runtime *runtime = mainRuntime.load(std::memory_order_relaxed);
  if (runtime && !isMainThread()) {
    pthread_kill(mainThread, signal);
  } else {
    pythonHandler.load()(signal);
    if (runtime)
      runtime->notify(runHandlers);
  }
  errno = error;
}

static bool isInInterpreter(void (*function)(int)) {
  Dl_info own = {}, interpreter = {};
  return dladdr(reinterpret_cast<void *>(function), &own) &&
         dladdr(reinterpret_cast<void *>(PyOS_setsig), &interpreter) &&
         own.dli_fbase == interpreter.dli_fbase;
}

static void installHook(int signal) {
  struct sigaction action = {};
  sigaction(signal, nullptr, &action);
  // Python does not know of a handler that C code has installed.
  static std::array<void (*)(int), NSIG> foreign;
  if (action.sa_handler == hook || action.sa_handler == foreign[signal])
    return;
  if (action.sa_handler != pythonHandler &&
      !isInInterpreter(action.sa_handler)) {
    foreign[signal] = action.sa_handler;
    return;
  }
  pythonHandler = std::exchange(action.sa_handler, hook);
  sigaction(signal, &action, nullptr);
}

static void installHooks() {
  // The module `signal` is slower, as it looks each handler up in an enum.
  static py::handle getHandler =
      py::object(py::module_::import("_signal").attr("getsignal")).release();
  for (int signal = 1; signal < NSIG; ++signal) {
    auto handler = py::reinterpret_steal<py::object>(
        PyObject_CallOneArg(getHandler.ptr(), py::int_(signal).ptr()));
    if (!handler)
      PyErr_Clear();
    else if (Py_TYPE(handler.ptr())->tp_call)
      installHook(signal);
  }
}

static bool hasJustRun(uint64_t call) {
  static std::array<uint64_t, 64> recent;
  timespec now = {};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  uint64_t stamp = call + now.tv_sec * 1'000'000'000 + now.tv_nsec;
  return std::exchange(recent[call % recent.size()], stamp) == stamp;
}

InterruptScope::InterruptScope(const Runtime &runtime, bool hasPoints,
                               uint64_t call) {
  if (!hasPoints || !isMainThread() ||
      mainRuntime.load(std::memory_order_relaxed))
    return;
  bool isNew = !hasJustRun(call);
  if (isNew) {
    installHooks();
    followStackLimit();
  }
  mainRuntime.store(&runtime, std::memory_order_relaxed);
  // A signal may have come before there was a hook.
  if (isNew && PyErr_CheckSignals() != 0) {
    mainRuntime.store(nullptr, std::memory_order_relaxed);
    throw py::error_already_set();
  }
  isOutermost = true;
}

InterruptScope::~InterruptScope() {
  if (isOutermost)
    mainRuntime.store(nullptr, std::memory_order_relaxed);
}

void InterruptScope::initialize() {
  py::object main = py::module_::import("threading").attr("main_thread")();
  mainThread = main.attr("ident").cast<pthread_t>();
  pthread_atfork(nullptr, nullptr, [] {
    if (!isMainThread())
      mainRuntime = nullptr;
    mainThread = pthread_self();
  });
}
