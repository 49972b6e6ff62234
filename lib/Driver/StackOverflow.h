//===- StackOverflow.h - A message for an overflow --------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_LIB_DRIVER_STACKOVERFLOW_H
#define TPAL_LIB_DRIVER_STACKOVERFLOW_H

namespace mlir::tpal {

/// From now on, if this thread or one of the pool's overflows its stack, the
/// process ends with a message and status 1. Other faults are handled as
/// before. May be called once.
void reportStackOverflows();

} // namespace mlir::tpal

#endif // TPAL_LIB_DRIVER_STACKOVERFLOW_H
