//===- Signal.h - The signal that carries beats -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_BEATS_SIGNAL_H
#define TPAL_RUNTIME_BEATS_SIGNAL_H

#include "platform/Machine.h"

#include <csignal>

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

/// Returns whether the handler is installed. If the host has since reset the
/// signal, which would let ours end the process, it is installed again. If the
/// host has put in a handler of its own, that stays.
bool keepSignalHandler();

/// Asks a thread to roll forward. Returns false if the signal was not sent.
bool sendSignal(ThreadId thread);

/// Describes a timer's signal to the calling thread.
sigevent describeTimerSignal();

/// Blocks or unblocks the signal on this thread, and returns whether it was
/// blocked. If it is not blocked, one that has been sent is handled by then.
bool setSignalBlocked(bool blocked);
bool isSignalBlocked();

} // namespace tpal

#endif // TPAL_RUNTIME_BEATS_SIGNAL_H
