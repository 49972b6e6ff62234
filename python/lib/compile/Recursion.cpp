//===- Recursion.cpp - Checking the stack in a recursion ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Recursion.h"

#include "../StackCheck.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;
using namespace mlir::tpal::python;

/// Returns the last place that precedes every call from `node` into its `cycle`
/// and is in no loop, so that a check runs at most once, and not in a base
/// case.
static Instruction *findPlace(CallGraphNode *node,
                              ArrayRef<CallGraphNode *> cycle) {
  DominatorTree tree(*node->getFunction());
  Instruction *place = nullptr;
  for (const auto &[site, callee] : *node) {
    if (!site || !is_contained(cycle, callee))
      continue;
    auto *call = cast<Instruction>(*site);
    place = place ? tree.findNearestCommonDominator(place, call) : call;
  }
  LoopInfo loops(tree);
  Loop *loop = loops.getLoopFor(place->getParent());
  if (!loop)
    return place;
  BasicBlock *preheader =
      InsertPreheaderForLoop(loop->getOutermostLoop(), &tree, &loops,
                             /*MSSAU=*/nullptr, /*PreserveLCSSA=*/false);
  return preheader ? preheader->getTerminator() : place;
}

static void checkStackBefore(Instruction *place, bool isFatal) {
  Module &module = *place->getModule();
  IRBuilder<> builder(place);
  Value *offset = builder.CreatePtrToInt(
      module.getOrInsertGlobal(kStackLimitOffset, builder.getInt8Ty()),
      builder.getIntPtrTy(module.getDataLayout()));
  Value *thread = builder.CreateIntrinsic(builder.getPtrTy(),
                                          Intrinsic::thread_pointer, {});
  Value *limit = builder.CreateLoad(builder.getPtrTy(),
                                    builder.CreatePtrAdd(thread, offset));
  Value *isLow = builder.CreateICmpULT(builder.CreateStackSave(), limit);
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(
      isLow, place, /*Unreachable=*/isFatal,
      MDBuilder(module.getContext()).createUnlikelyBranchWeights()));
  builder.CreateCall(
      module.getOrInsertFunction(kStackIsLow, builder.getVoidTy()));
}

void mlir::tpal::python::checkStackInRecursions(Module &module,
                                                bool isMetered) {
  SmallVector<Instruction *> places;
  {
    CallGraph graph(module);
    for (auto cycle = scc_begin(&graph); !cycle.isAtEnd(); ++cycle)
      if (cycle.hasCycle())
        for (CallGraphNode *node : *cycle)
          places.push_back(findPlace(node, *cycle));
  }
  // Virtual cores share one thread, and so cannot keep a limit in it.
  if (isMetered) {
    for (Instruction *place : places) {
      IRBuilder<> builder(place);
      builder.CreateCall(module.getOrInsertFunction(kCheckSimulatedStack,
                                                    builder.getVoidTy()));
    }
    return;
  }
  if (places.empty())
    return;
  // A check that may return costs a recursion some registers. So those that set
  // the limit stand where a thread enters the module.
  for (Function &function : module)
    if (!function.isDeclaration() &&
        (!function.hasLocalLinkage() || function.hasAddressTaken()))
      checkStackBefore(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca(),
                       /*isFatal=*/false);
  for (Instruction *place : places)
    checkStackBefore(place, /*isFatal=*/true);
}
