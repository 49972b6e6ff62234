//===- Meter.h - Making code keep virtual time ------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_LIB_TARGET_CODEGEN_METER_H
#define TPAL_LIB_TARGET_CODEGEN_METER_H

#include "llvm/IR/PassManager.h"

namespace mlir::tpal {

/// Prepares optimised code for the simulator; see tpal/simulator.h. If it
/// `hasNops`, the polls that would be nops see the flag only in the twin.
struct MeterPass : llvm::PassInfoMixin<MeterPass> {
  explicit MeterPass(bool hasNops) : hasNops(hasNops) {}

  llvm::PreservedAnalyses run(llvm::Module &module,
                              llvm::ModuleAnalysisManager &analyses);

  bool hasNops;
};

} // namespace mlir::tpal

#endif // TPAL_LIB_TARGET_CODEGEN_METER_H
