//===- BitTests.h - Selects that must not branch ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_LIB_TARGET_CODEGEN_BITTESTS_H
#define TPAL_LIB_TARGET_CODEGEN_BITTESTS_H

#include "llvm/IR/PassManager.h"

namespace mlir::tpal {

/// Marks each select that tests the lowest bit of a value as unpredictable.
/// x86's back end else turns it into a branch, to shorten a loop's critical
/// path, and checksums, hashes and modular powers then miss half the time.
struct MarkBitTestsPass : llvm::PassInfoMixin<MarkBitTestsPass> {
  llvm::PreservedAnalyses run(llvm::Function &function,
                              llvm::FunctionAnalysisManager &analyses);
};

} // namespace mlir::tpal

#endif // TPAL_LIB_TARGET_CODEGEN_BITTESTS_H
