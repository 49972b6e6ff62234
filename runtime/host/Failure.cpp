//===- Failure.cpp - Failed assertions ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "host/Failure.h"

#include "host/Process.h"
#include "host/ThreadState.h"
#include "host/ThreadText.h"
#include "tpal/tpal.h"

#include <csetjmp>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <list>

using namespace tpal;

namespace {
struct Landing : Assignment {
  Landing *outer;
  ThreadState::Checkpoint checkpoint;
  std::jmp_buf target;
};
} // namespace

/// The errors that no host thread has taken yet; needs the process's lock.
/// Messages are copied, since the kernel may be unloaded before they are read.
static std::list<std::string> &getUntakenErrors() {
  static auto *errors = new std::list<std::string>;
  return *errors;
}

static thread_local std::optional<std::list<std::string>::iterator> ownError;

// NOLINTNEXTLINE(readability-identifier-naming)
uint32_t tpal_failing_calls = 0;

static Landing *getLanding() {
  return static_cast<Landing *>(currentAssignment);
}

Heap &tpal::getHeapOutsideCalls() {
  static auto *heap = new Heap;
  return *heap;
}

void tpal::runUnlessFailed(Call *call, tpal_task_fn body, tpal_worker *worker,
                           tpal_mark *newest, void *closure) {
  if (!call)
    return body(worker, newest, closure);
  if (hasFailed(call))
    return;

  Landing here;
  here.call = call;
  here.outer = getLanding();
  if (ThreadState *current = ThreadState::getCurrent())
    here.checkpoint = current->getCheckpoint();
  // `tpal_interrupt` may read it from here on.
  std::atomic_signal_fence(std::memory_order_release);
  currentAssignment = &here;
  // Generated frames have nothing to destroy, and neither have ours.
  if (setjmp(here.target) == 0)
    body(worker, newest, closure);
  currentAssignment = here.outer;
  std::atomic_signal_fence(std::memory_order_seq_cst);
}

void tpal::unwind() {
  Landing *landing = getLanding();
  if (ThreadState *thread = ThreadState::getCurrent())
    thread->abandonSince(landing->checkpoint);
  std::longjmp(landing->target, 1);
}

std::optional<std::string> tpal::getUntakenError() {
  ProcessLock lock;
  if (getUntakenErrors().empty())
    return std::nullopt;
  return getUntakenErrors().front();
}

void tpal::forgetErrorsOfOtherThreads() {
  if (!getCurrentCall())
    tpal_failing_calls = pendingNotice != nullptr;
  getUntakenErrors().remove_if([](const std::string &error) {
    return !ownError || &error != &**ownError;
  });
}

/// Returns the call's error, or null.
static const char *runCall(Call &call, tpal_task_fn body, void *closure) {
  runUnlessFailed(&call, body, nullptr, nullptr, closure);
  // Every task has been joined, which acquired its store.
  const char *message = call.error.load(std::memory_order_relaxed);
  if (message)
    __atomic_fetch_sub(&tpal_failing_calls, 1, __ATOMIC_RELAXED);
  return message;
}

bool tpal::isCalledBack() {
  ThreadState::Checkpoint here = ThreadState::getCurrent()->getCheckpoint();
  Landing *landing = getLanding();
  return landing && here.place == Place::InForeignCode &&
         (landing->checkpoint.scope != here.scope ||
          landing->checkpoint.place != here.place);
}

/// Returns whether this is the first failure of `call`.
static bool setError(Call &call, const char *message) {
  const char *none = nullptr;
  if (!call.error.compare_exchange_strong(none, message))
    return false;
  __atomic_fetch_add(&tpal_failing_calls, 1, __ATOMIC_RELAXED);
  ThreadState::alertAll();
  return true;
}

void tpal::failCurrentCall(std::string message) {
  Call *call = getCurrentCall();
  if (!call)
    tpal_fail(message.c_str());
  // Nobody reads the message until this task has ended.
  if (setError(*call, "")) {
    call->text = std::move(message);
    call->error.store(call->text.c_str(), std::memory_order_relaxed);
  }
}

void tpal::runShielded(tpal_task_fn body, void *closure) {
  {
    Call shield;
    shield.heap = &getCurrentHeap();
    shield.isShield = true;
    const char *message = runCall(shield, body, closure);
    if (!message)
      return;
    failCurrentCall(message);
  }
  unwind();
}

void tpal_try(tpal_task_fn body, void *closure) {
  Heap heap;
  Call call;
  call.heap = &heap;
  const char *message = runCall(call, body, closure);
  if (!message)
    return;
  // The message may be in one of the buffers.
  std::string text = message;
  heap.freeAll();
  ProcessLock lock;
  if (!ownError)
    ownError = getUntakenErrors().emplace(getUntakenErrors().end());
  **ownError = std::move(text);
}

void tpal_fail(const char *message) {
  Call *call = getCurrentCall();
  if (!call) {
    // Foreign code called us through a pointer: there is no call to fail.
    std::fflush(nullptr);
    std::fprintf(stderr, "%s\n", message);
    std::_Exit(1);
  }
  setError(*call, message);
  unwind();
}

static std::string fillIn(std::string_view format, std::va_list values) {
  std::string text;
  for (size_t hole; (hole = format.find("{}")) != std::string_view::npos;
       format.remove_prefix(hole + 2))
    text.append(format, 0, hole) += std::to_string(va_arg(values, int64_t));
  return text.append(format);
}

void tpal_fail_with(const char *place, const char *format, ...) {
  std::va_list values;
  va_start(values, format);
  failCurrentCall(place + fillIn(format, values));
  va_end(values);
  unwind();
}

void tpal::callPendingNotice() {
  while (void (*callback)() = pendingNotice.exchange(nullptr)) {
    __atomic_fetch_sub(&tpal_failing_calls, 1, __ATOMIC_RELAXED);
    callback();
  }
}

void tpal_check_failure() {
  if (ThreadState *thread = ThreadState::getCurrent())
    thread->takeNotice();
  else
    callPendingNotice();
  if (hasFailed(getCurrentCall()))
    unwind();
}

int tpal_interrupt(const char *message) {
  // A callback may have called a kernel from within another.
  for (Landing *each = getLanding(); each; each = each->outer)
    if (!each->call->isShield)
      setError(*each->call, message ? message : "interrupted");
  return getLanding() != nullptr;
}

void tpal_notify(void (*callback)()) {
  if (!pendingNotice.exchange(callback))
    __atomic_fetch_add(&tpal_failing_calls, 1, __ATOMIC_RELAXED);
  ThreadState *thread = ThreadState::getCurrent();
  if (thread && thread->getPacemaker().getPlace() != Place::Outside)
    thread->getPacemaker().getFlag().raise();
}

const char *tpal_take_error() {
  if (!ownError)
    return nullptr;
  ProcessLock lock;
  static const ThreadText taken;
  const char *message = taken.keep(std::move(**ownError));
  getUntakenErrors().erase(*ownError);
  ownError.reset();
  return message;
}
