//===- Start.h - Running an entry point as a program ------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_DRIVER_START_H
#define TPAL_DRIVER_START_H

/// Calls `entry` as tpal-run and every executable do, and returns the exit
/// status. The flags are those of an `EntryPoint`.
extern "C" int tpal_start(void *entry, int hasStatus, int needsLargeStack);

#endif // TPAL_DRIVER_START_H
