//===- Lifetime.cpp - Fork, shutdown and exit -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "beats/Signal.h"
#include "host/Counters.h"
#include "host/Failure.h"
#include "host/Process.h"
#include "host/ThreadPool.h"
#include "host/ThreadState.h"
#include "recording/Recording.h"
#include "tpal/tpal.h"

#include <cstdio>
#include <cstdlib>

using namespace tpal;

/// Returns the pacemaker of a thread that is in a kernel's callback, with its
/// ticker running.
static Pacemaker *getTickingPacemaker() {
  ThreadState *thread = ThreadState::getCurrent();
  Ticker *ticker = thread ? thread->getPacemaker().getTicker() : nullptr;
  return ticker && ticker->isRunning() ? &thread->getPacemaker() : nullptr;
}

/// The child must inherit neither a blocked signal nor a running counter.
static thread_local Pacemaker *pausedForFork = nullptr;

static void pauseForFork() {
  pausedForFork = getTickingPacemaker();
  if (pausedForFork)
    pausedForFork->moveTo(Place::Outside);
  ProcessLock::beforeFork();
}

static void resumeInParent() {
  ProcessLock::afterForkInParent();
  if (pausedForFork) {
    pausedForFork->moveTo(Place::InKernel);
    pausedForFork->moveTo(Place::InForeignCode);
  }
}

/// A child has none of its parent's threads or timers, so it starts afresh.
static void restartInChild() {
  ProcessLock::afterForkInChild();
  ThreadPool::abandon();
  restartRecording(/*isForked=*/true);
  forgetErrorsOfOtherThreads();
}

__attribute__((constructor)) static void prepareForFork() {
  pthread_atfork(pauseForFork, resumeInParent, restartInChild);
}

const char *tpal_shutdown() {
  if (!ThreadPool::get().shutDown())
    return "the runtime cannot shut down while a kernel is running";
  uninstallSignalHandler();
  saveRecording(/*isExiting=*/false);
  return nullptr;
}

__attribute__((destructor)) static void reportAtExit() {
  if (std::getenv("TPAL_STATS") && Settings::get().printStats)
    printStats();
  if (std::getenv("TPAL_TRACE") || std::getenv("TPAL_PROFILE") ||
      !ThreadPool::getAllDesks().empty())
    saveRecording(/*isExiting=*/true);
  // A host that knows nothing of our errors, such as mlir-runner, must not
  // pass a failed assertion off as a success.
  if (std::optional<std::string> error = getUntakenError()) {
    std::fflush(nullptr);
    std::fprintf(stderr, "%s\n", error->c_str());
    std::_Exit(1);
  }
}
