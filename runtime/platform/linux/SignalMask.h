//===- SignalMask.h - Keeping signals off a thread --------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_PLATFORM_LINUX_SIGNALMASK_H
#define TPAL_RUNTIME_PLATFORM_LINUX_SIGNALMASK_H

#include <csignal>
#include <pthread.h>

namespace tpal {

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

#endif // TPAL_RUNTIME_PLATFORM_LINUX_SIGNALMASK_H
