//===- Signal.h - The signal that carries beats -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_BEATS_SIGNAL_H
#define TPAL_RUNTIME_BEATS_SIGNAL_H

#include <csignal>
#include <pthread.h>

namespace tpal {

/// Installs the handler for signal `number`, unless it is installed. A signal
/// that is not the runtime's goes on to the handler that was there before.
void installSignalHandler(int number);

/// Puts the earlier handler back. None of our signals may be on its way.
void uninstallSignalHandler();

/// Returns the signal that has the handler, or 0.
int getInstalledSignal();

/// Installs the handler again after PAPI has installed its own, which it then
/// calls for each overflow.
void reclaimSignalHandler();

/// Asks a thread to roll forward. Returns false if the signal was not sent.
bool sendSignal(pthread_t thread);

/// Describes a timer's signal to the calling thread.
sigevent describeTimerSignal();

/// Blocks or unblocks the signal on this thread, and returns whether it was
/// blocked. If it is not blocked, one that has been sent is handled by then.
bool setSignalBlocked(bool blocked);
bool isSignalBlocked();

/// Leaves the signals that are sent to the process to the host's threads. It is
/// not for threads that run callbacks, whose child processes would inherit it.
class AllSignalsBlocked {
public:
  AllSignalsBlocked() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
  }
  ~AllSignalsBlocked() { pthread_sigmask(SIG_SETMASK, &before, nullptr); }
  AllSignalsBlocked(const AllSignalsBlocked &) = delete;

private:
  sigset_t before;
};

} // namespace tpal

#endif // TPAL_RUNTIME_BEATS_SIGNAL_H
