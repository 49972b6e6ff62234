//===- PollTag.h - How polls are recognised ---------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_CONVERSION_TPALTOLLVM_POLLTAG_H
#define TPAL_CONVERSION_TPALTOLLVM_POLLTAG_H

namespace mlir::tpal {

/// A promotion point reads the worker's flag with a volatile load in this
/// address space. Targets treat it as the default one, and unlike metadata it
/// survives every optimisation.
constexpr unsigned kPollAddressSpace = 89;

} // namespace mlir::tpal

#endif // TPAL_CONVERSION_TPALTOLLVM_POLLTAG_H
