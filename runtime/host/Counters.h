//===- Counters.h - What the runtime has done -------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_HOST_COUNTERS_H
#define TPAL_RUNTIME_HOST_COUNTERS_H

namespace tpal {

/// Prints the line of TPAL_STATS.
void printStats();

} // namespace tpal

#endif // TPAL_RUNTIME_HOST_COUNTERS_H
