//===- CrashSignals.h - The signals of a crash ------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_LIB_DRIVER_READER_CRASHSIGNALS_H
#define TPAL_LIB_DRIVER_READER_CRASHSIGNALS_H

#include <array>
#include <csignal>

namespace mlir::tpal {

constexpr std::array kCrashSignals = {SIGABRT, SIGBUS,  SIGFPE,
                                      SIGILL,  SIGSEGV, SIGTRAP};

} // namespace mlir::tpal

#endif // TPAL_LIB_DRIVER_READER_CRASHSIGNALS_H
