//===- Signals.h - Signals and tickers, simulated ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_PLATFORM_SIMULATOR_SIGNALS_H
#define TPAL_RUNTIME_PLATFORM_SIMULATOR_SIGNALS_H

namespace tpal::simulator {

/// Lets the other cores catch up, and handles this one's signals that are due.
void takeSignals();

} // namespace tpal::simulator

#endif // TPAL_RUNTIME_PLATFORM_SIMULATOR_SIGNALS_H
