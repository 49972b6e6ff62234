//===- Rollforward.h - Moving a thread into the twin ------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// In rollforward code a promotion point is a nop. Each module has a twin that
// matches it byte for byte, except that its points jump to their compensation
// blocks in the original. Adding one offset to a thread's program counter thus
// makes it beat at its next point, and return to the original.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_ROLLFORWARD_H
#define TPAL_RUNTIME_ROLLFORWARD_H

#include <cstdint>
#include <sys/types.h>

namespace tpal {

/// Moves `pc` into the twin if it is in registered code. Safe in a signal
/// handler.
bool rollForward(uintptr_t &pc);

/// Signals a thread of this process to roll forward. Does nothing unless some
/// code has a twin.
void requestRollforward(pid_t thread);

/// The number of signals that moved a thread.
uint64_t countSignalledRollforwards();

} // namespace tpal

#endif // TPAL_RUNTIME_ROLLFORWARD_H
