//===- RecursiveTasks.h - A calling convention for recursion ----*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A recursive task function has two hidden arguments and every capture beside
// its own, which overflows the C convention's registers; and it has just
// written what it needs after a call to its mark, so registers that the callee
// saves are saved twice. `preserve_none` has twice the argument registers, and
// saves none.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_LIB_TARGET_CODEGEN_RECURSIVETASKS_H
#define TPAL_LIB_TARGET_CODEGEN_RECURSIVETASKS_H

#include "llvm/IR/PassManager.h"

namespace mlir::tpal {

/// Aligns the functions of each recursion, and gives `preserve_none` to the
/// internal ones if it beats. It runs after inlining, when it is known which
/// functions remain.
struct RecursiveTasksPass : llvm::PassInfoMixin<RecursiveTasksPass> {
  llvm::PreservedAnalyses run(llvm::Module &module,
                              llvm::ModuleAnalysisManager &);
};

} // namespace mlir::tpal

#endif // TPAL_LIB_TARGET_CODEGEN_RECURSIVETASKS_H
