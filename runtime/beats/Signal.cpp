//===- Signal.cpp - The signal that carries beats -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "beats/Signal.h"

#include "host/Process.h"
#include "host/ThreadState.h"

#include <cerrno>
#include <unistd.h>

using namespace tpal;

using Handler = void (*)(int, siginfo_t *, void *);

static std::atomic<int> installedSignal{0};
static std::atomic<Handler> overflowHandler{nullptr};

/// The host's action. Its address also marks a signal as ours.
static struct sigaction earlier;

static bool hasHandler(const struct sigaction &action) {
  return action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN;
}

static void passToHost(int number, siginfo_t *info, void *context) {
  if (earlier.sa_handler == SIG_IGN)
    return;
  if (earlier.sa_handler == SIG_DFL) {
    // This ends the process once the handler returns, as it would have ended.
    signal(number, SIG_DFL);
    raise(number);
    return;
  }
  struct sigaction action = earlier;
  if (action.sa_flags & SA_RESETHAND)
    earlier.sa_handler = SIG_DFL;
  // Returning from the signal restores the mask.
  if (action.sa_flags & SA_NODEFER)
    setSignalBlocked(false);
  pthread_sigmask(SIG_BLOCK, &action.sa_mask, nullptr);
  if (action.sa_flags & SA_SIGINFO)
    action.sa_sigaction(number, info, context);
  else
    action.sa_handler(number);
}

static void handleSignal(int number, siginfo_t *info, void *context) {
  int savedErrno = errno;
  ThreadState *thread = ThreadState::getCurrent();
  Ticker *ticker = thread ? thread->getPacemaker().getTicker() : nullptr;
  bool isOurs = (info->si_code == SI_QUEUE || info->si_code == SI_TIMER) &&
                info->si_value.sival_ptr == &earlier;
  Handler onOverflow = overflowHandler;
  bool isOverflow =
      ticker && (info->si_code == POLL_IN || info->si_code == POLL_HUP);

  if (isOverflow && ticker->getDescriptor() == info->si_fd) {
    thread->takeSignal(/*isTick=*/true, context);
  } else if (isOverflow && onOverflow) {
    // PAPI's handler would start a counter again that is being stopped.
    if (ticker->isRunning())
      onOverflow(number, info, context);
  } else if (!isOurs) {
    passToHost(number, info, context);
  } else if (thread) {
    thread->takeSignal(/*isTick=*/info->si_code == SI_TIMER, context);
  }
  errno = savedErrno;
}

static void putHandlerInPlace(int number) {
  struct sigaction action = {};
  action.sa_sigaction = handleSignal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  // The host's signal must still end the calls that it ended. Ours reach none.
  if (!hasHandler(earlier) || earlier.sa_flags & SA_RESTART)
    action.sa_flags |= SA_RESTART;
  sigemptyset(&action.sa_mask);
  sigaction(number, &action, nullptr);
}

void tpal::installSignalHandler(int number) {
  ProcessLock lock;
  if (installedSignal != 0)
    return;
  // Read first, since the host's signal may arrive at any moment.
  sigaction(number, nullptr, &earlier);
  putHandlerInPlace(number);
  installedSignal = number;
}

void tpal::uninstallSignalHandler() {
  ProcessLock lock;
  int number = installedSignal.exchange(0);
  struct sigaction current;
  // A handler that the host has installed since then stays.
  if (number != 0 && sigaction(number, nullptr, &current) == 0 &&
      current.sa_sigaction == handleSignal)
    sigaction(number, &earlier, nullptr);
}

int tpal::getInstalledSignal() { return installedSignal; }

void tpal::reclaimSignalHandler() {
  struct sigaction current;
  sigaction(installedSignal, nullptr, &current);
  // PAPI installs its own only for the first counter. Any other is the host's.
  if (!overflowHandler && hasHandler(current) &&
      current.sa_sigaction != handleSignal)
    overflowHandler = current.sa_sigaction;
  if (current.sa_sigaction == overflowHandler)
    putHandlerInPlace(installedSignal);
}

bool tpal::keepSignalHandler() {
  struct sigaction current;
  if (sigaction(installedSignal, nullptr, &current) != 0)
    return false;
  if (hasHandler(current))
    return current.sa_sigaction == handleSignal;
  ProcessLock lock;
  sigaction(installedSignal, nullptr, &current);
  if (!hasHandler(current)) {
    earlier = current;
    putHandlerInPlace(installedSignal);
  }
  return true;
}

bool tpal::sendSignal(ThreadId thread) {
  if (!keepSignalHandler())
    return false;
  sigval value;
  value.sival_ptr = &earlier;
  return pthread_sigqueue(thread, installedSignal, value) == 0;
}

sigevent tpal::describeTimerSignal() {
  sigevent event = {};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = installedSignal;
  event.sigev_value.sival_ptr = &earlier;
  // Older versions of glibc have no public name for this field.
  event._sigev_un._tid = gettid();
  return event;
}

bool tpal::setSignalBlocked(bool blocked) {
  sigset_t ours, before;
  sigemptyset(&ours);
  sigaddset(&ours, installedSignal);
  pthread_sigmask(blocked ? SIG_BLOCK : SIG_UNBLOCK, &ours, &before);
  return sigismember(&before, installedSignal) == 1;
}

bool tpal::isSignalBlocked() {
  sigset_t mask;
  pthread_sigmask(SIG_BLOCK, nullptr, &mask);
  return sigismember(&mask, installedSignal) == 1;
}
