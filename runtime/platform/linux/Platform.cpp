//===- Platform.cpp - Time and synchronisation on Linux -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Platform.h"

#include "platform/linux/SignalMask.h"

#include <cerrno>
#include <ctime>

using namespace tpal;

// A debugger can interrupt a wait although every signal is blocked.

void Semaphore::wait() {
  AllSignalsBlocked asleep;
  while (sem_wait(&semaphore) != 0)
    continue;
}

bool Semaphore::waitFor(Nanoseconds time) {
  AllSignalsBlocked asleep;
  Nanoseconds end = now() + time;
  timespec deadline{end / kSecond, end % kSecond};
  while (sem_clockwait(&semaphore, CLOCK_MONOTONIC, &deadline) != 0)
    if (errno != EINTR)
      return false;
  return true;
}

void tpal::nap() {
  // A tick may cut this short. To sleep on for the rest could take for ever,
  // since each attempt adds the timer's slack.
  timespec time{0, 50 * kMicrosecond};
  clock_nanosleep(CLOCK_MONOTONIC, 0, &time, nullptr);
}
