//===- Failure.cpp - Failed assertions ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Failure.h"

#include "Worker.h"
#include "tpal/tpal.h"

#include <csetjmp>
#include <cstdio>
#include <cstdlib>
#include <list>
#include <mutex>
#include <string>

using namespace tpal;

namespace {
struct Landing {
  Call *call;
  Worker::Checkpoint checkpoint;
  std::jmp_buf target;
};

/// The errors that no host thread has taken yet. Messages are copied, since the
/// kernel may be unloaded before they are read.
struct UntakenErrors {
  static UntakenErrors &get() {
    static auto *errors = new UntakenErrors;
    return *errors;
  }
  std::mutex mutex;
  std::list<std::string> messages;
};
} // namespace

static thread_local Landing *landing = nullptr;
static thread_local std::optional<std::list<std::string>::iterator> ownError;

Call *tpal::getCurrentCall() { return landing ? landing->call : nullptr; }

void tpal::runUnlessFailed(Call *call, tpal_task_fn body, tpal_worker *worker,
                           tpal_mark *newest, void *closure) {
  if (!call)
    return body(worker, newest, closure);
  if (hasFailed(call))
    return;

  Landing *outer = landing;
  Landing here;
  here.call = call;
  if (Worker *current = Worker::getCurrent())
    here.checkpoint = current->getCheckpoint();
  landing = &here;
  // Generated frames have nothing to destroy, and neither have ours.
  if (setjmp(here.target) == 0)
    body(worker, newest, closure);
  landing = outer;
}

void tpal::unwind() {
  if (Worker *worker = Worker::getCurrent())
    worker->abandonSince(landing->checkpoint);
  std::longjmp(landing->target, 1);
}

const char *tpal::getUntakenError() {
  UntakenErrors &errors = UntakenErrors::get();
  std::lock_guard lock(errors.mutex);
  return errors.messages.empty() ? nullptr : errors.messages.front().c_str();
}

void tpal_try(tpal_task_fn body, void *closure) {
  Call call;
  runUnlessFailed(&call, body, nullptr, nullptr, closure);
  // Every task has been joined, which acquired its store.
  const char *message = call.error.load(std::memory_order_relaxed);
  if (!message)
    return;
  UntakenErrors &errors = UntakenErrors::get();
  std::lock_guard lock(errors.mutex);
  if (!ownError)
    ownError = errors.messages.emplace(errors.messages.end());
  **ownError = message;
}

void tpal_fail(const char *message) {
  Call *call = getCurrentCall();
  if (!call) {
    // Foreign code called us through a pointer: there is no call to fail.
    std::fflush(nullptr);
    std::fprintf(stderr, "%s\n", message);
    std::_Exit(1);
  }
  const char *none = nullptr;
  call->error.compare_exchange_strong(none, message, std::memory_order_relaxed);
  unwind();
}

const char *tpal_take_error() {
  if (!ownError)
    return nullptr;
  static thread_local std::string taken;
  UntakenErrors &errors = UntakenErrors::get();
  std::lock_guard lock(errors.mutex);
  taken = std::move(**ownError);
  errors.messages.erase(*ownError);
  ownError.reset();
  return taken.c_str();
}
