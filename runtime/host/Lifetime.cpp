//===- Lifetime.cpp - Fork, shutdown and exit -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "beats/Signal.h"
#include "host/Failure.h"
#include "platform/linux/Process.h"
#include "recording/Recording.h"
#include "scheduler/Pool.h"
#include "scheduler/Worker.h"
#include "tpal/tpal.h"

#include <cstdio>
#include <cstdlib>

using namespace tpal;

/// Returns the pacemaker of a thread that is in a kernel's callback, with its
/// ticker running.
static Pacemaker *getTickingPacemaker() {
  Worker *worker = Worker::getCurrent();
  Ticker *ticker = worker ? worker->getPacemaker().getTicker() : nullptr;
  return ticker && ticker->isRunning() ? &worker->getPacemaker() : nullptr;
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
  Pool::abandon();
  restartRecording();
  forgetErrorsOfOtherThreads();
}

__attribute__((constructor)) static void prepareForFork() {
  pthread_atfork(pauseForFork, resumeInParent, restartInChild);
}

const char *tpal_shutdown() {
  if (!Pool::get().shutDown())
    return "the runtime cannot shut down while a kernel is running";
  uninstallSignalHandler();
  saveRecording(/*isExiting=*/false);
  return nullptr;
}

static void printStats() {
  // One write, since several processes may share the stream.
  std::string line = "tpal: workers=" + std::to_string(tpal_get_num_workers());
  for (int index = 0; const char *name = tpal_get_counter_name(index); ++index)
    line +=
        std::string(" ") + name + "=" + std::to_string(tpal_get_counter(name));
  std::fprintf(stderr, "%s\n", line.c_str());
}

__attribute__((destructor)) static void reportAtExit() {
  // Where both streams go to one file, the program's output comes first.
  if (std::getenv("TPAL_STATS") && Settings::get().printStats) {
    std::fflush(stdout);
    printStats();
  }
  if (std::getenv("TPAL_TRACE") || std::getenv("TPAL_PROFILE") ||
      !Pool::getAllWorkers().empty())
    saveRecording(/*isExiting=*/true);
  // A host that knows nothing of our errors, such as mlir-runner, must not
  // pass a failed assertion off as a success.
  if (std::optional<std::string> error = getUntakenError()) {
    std::fflush(nullptr);
    std::fprintf(stderr, "%s\n", error->c_str());
    std::_Exit(1);
  }
}
