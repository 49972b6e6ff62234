//===- Workload.h - The program that is timed -------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_TOOLS_TUNE_WORKLOAD_H
#define TPAL_TOOLS_TUNE_WORKLOAD_H

#include "TPAL/Target/CodeGen/JIT.h"

namespace mlir::tpal {

/// Compiles a module whose function `work` is a `Workload`. Returns null after
/// reporting an error.
std::unique_ptr<JITModule> compileWorkload(PointForm form);

} // namespace mlir::tpal

#endif // TPAL_TOOLS_TUNE_WORKLOAD_H
