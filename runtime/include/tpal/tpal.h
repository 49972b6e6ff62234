//===- tpal.h - The runtime's interface for hosts ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_TPAL_H
#define TPAL_TPAL_H

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/// Returns the message of the last kernel call on this thread that failed, and
/// forgets it; null if there is none. The text lasts until the next failure.
///
/// An error that is never taken is printed when the process exits, and makes
/// its exit status 1.
const char *tpal_take_error(void);

/// Returns whether every TPAL_* variable has a value that it accepts. Those
/// that do not are reported on stderr, once, and keep their defaults.
int tpal_settings_are_valid(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif // TPAL_TPAL_H
