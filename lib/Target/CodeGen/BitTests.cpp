//===- BitTests.cpp - Selects that must not branch ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "BitTests.h"

#include "llvm/Analysis/CmpInstAnalysis.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/MDBuilder.h"

using namespace llvm;

PreservedAnalyses mlir::tpal::MarkBitTestsPass::run(Function &function,
                                                    FunctionAnalysisManager &) {
  MDBuilder builder(function.getContext());
  for (Instruction &instruction : instructions(function)) {
    auto *select = dyn_cast<SelectInst>(&instruction);
    if (!select)
      continue;
    std::optional<DecomposedBitTest> test =
        decomposeBitTest(select->getCondition(), /*LookThroughTrunc=*/true,
                         /*AllowNonZeroC=*/true, /*DecomposeAnd=*/true);
    if (test && test->Mask.isOne())
      select->setMetadata(LLVMContext::MD_unpredictable,
                          builder.createUnpredictable());
  }
  return PreservedAnalyses::all();
}
