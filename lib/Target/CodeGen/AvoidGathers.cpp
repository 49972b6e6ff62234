//===- AvoidGathers.cpp - Gathers only where they pay ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "AvoidGathers.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/Module.h"
#include "llvm/TargetParser/SubtargetFeature.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

/// Returns 1 for a strided access, -1 for an indirect one, and else 0.
static int vote(Instruction &access, const Loop &loop,
                ScalarEvolution &evolution) {
  Value *pointer = getLoadStorePointerOperand(&access);
  if (!pointer)
    return 0;
  const SCEV *address = evolution.getSCEV(pointer);
  if (evolution.isLoopInvariant(address, &loop))
    return 0;
  // Such a loop stays scalar. But it may hold an unrolled row of lanes, whose
  // step is the row's, and which is vectorised if it has a stride at all.
  bool isScalar = hasDisableAllTransformsHint(&loop);
  const auto *recurrence = dyn_cast<SCEVAddRecExpr>(address);
  if (!recurrence)
    return isScalar ? 0 : -1;
  const auto *step =
      dyn_cast<SCEVConstant>(recurrence->getStepRecurrence(evolution));
  if (!step || isScalar)
    return !step;
  return step->getAPInt().abs().ugt(
      access.getDataLayout()
          .getTypeAllocSize(getLoadStoreType(&access))
          .getKnownMinValue());
}

static bool isMostlyStrided(Function &function,
                            FunctionAnalysisManager &analyses) {
  auto &evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
  int64_t votes = 0;
  for (const Loop *loop :
       analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder())
    if (loop->isInnermost())
      for (BasicBlock *block : loop->blocks())
        for (Instruction &each : *block)
          votes += vote(each, *loop, evolution);
  return votes > 0;
}

PreservedAnalyses
mlir::tpal::AvoidGathersPass::run(Module &module,
                                  ModuleAnalysisManager &analyses) {
  FunctionAnalysisManager &functions =
      analyses.getResult<FunctionAnalysisManagerModuleProxy>(module)
          .getManager();
  for (Function &function : module.getFunctionDefs()) {
    if (!isMostlyStrided(function, functions))
      continue;
    Attribute own = function.getFnAttribute("target-features");
    SubtargetFeatures list(own.isValid() ? own.getValueAsString() : features);
    list.AddFeature("prefer-no-gather");
    list.AddFeature("prefer-no-scatter");
    function.addFnAttr("target-features", list.getString());
    // Its cost model is cached, and survives any invalidation.
    functions.clear(function, function.getName());
  }
  return PreservedAnalyses::all();
}
