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

#ifndef TPAL_RUNTIME_BEATS_ROLLFORWARD_H
#define TPAL_RUNTIME_BEATS_ROLLFORWARD_H

#include <cstdint>

namespace tpal {

/// Whether any code that is loaded has a twin.
bool hasTwins();

// These are safe in a signal handler, whose third argument is the `context`.

/// Moves `address` into the twin if it is in registered code.
bool rollForward(uintptr_t &address);

/// The same for the program counter of an interrupted thread.
bool rollForward(void *context);

/// Returns that program counter; 0 on a target where we cannot.
uintptr_t getAddress(void *context);

} // namespace tpal

#endif // TPAL_RUNTIME_BEATS_ROLLFORWARD_H
