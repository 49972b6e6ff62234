//===- RecursiveTasks.cpp - A calling convention for recursion ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "RecursiveTasks.h"

#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace mlir::tpal;

static constexpr uint64_t kCacheLineBytes = 64;

/// Whether `function` may need a base pointer, which `preserve_none` clobbers.
static bool hasVariableFrame(const Function &function) {
  return any_of(instructions(function), [](const Instruction &instruction) {
    const auto *alloca = dyn_cast<AllocaInst>(&instruction);
    return alloca && !alloca->isStaticAlloca();
  });
}

static bool mayChangeConvention(const Function &function) {
  // The optimiser gives `fastcc` to just those whose callers are all known.
  if (!function.hasLocalLinkage() || function.hasAddressTaken() ||
      function.getCallingConv() != CallingConv::Fast ||
      hasVariableFrame(function))
    return false;
  return none_of(function.users(), [](const User *user) {
    const auto *call = dyn_cast<CallBase>(user);
    return call && hasVariableFrame(*call->getFunction());
  });
}

static void setConvention(Function &function, CallingConv::ID convention) {
  function.setCallingConv(convention);
  for (User *user : function.users())
    if (auto *call = dyn_cast<CallBase>(user))
      call->setCallingConv(convention);
}

PreservedAnalyses RecursiveTasksPass::run(Module &module,
                                          ModuleAnalysisManager &) {
  const Function *beat = module.getFunction("tpal_beat");
  auto beats = [&](const CallGraphNode *node) {
    return any_of(*node, [&](const CallGraphNode::CallRecord &call) {
      return beat && call.second->getFunction() == beat;
    });
  };

  CallGraph calls(module);
  for (auto cycle = scc_begin(&calls); !cycle.isAtEnd(); ++cycle) {
    if (!cycle.hasCycle())
      continue;
    bool isTask = any_of(*cycle, beats);
    for (CallGraphNode *node : *cycle) {
      Function *function = node->getFunction();
      if (!function)
        continue;
      // Where a small recursion fell in its line changed its time by a quarter.
      if (!function->getAlign())
        function->setAlignment(Align(kCacheLineBytes));
      if (isTask && mayChangeConvention(*function))
        setConvention(*function, CallingConv::PreserveNone);
    }
  }
  return PreservedAnalyses::none();
}
