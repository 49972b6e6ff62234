//===- RecursiveTasks.cpp - A calling convention for recursion ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "RecursiveTasks.h"

#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace mlir::tpal;

static void setConvention(Function &function, CallingConv::ID convention) {
  function.setCallingConv(convention);
  for (User *user : function.users())
    if (auto *call = dyn_cast<CallBase>(user))
      call->setCallingConv(convention);
}

PreservedAnalyses RecursiveTasksPass::run(Module &module,
                                          ModuleAnalysisManager &) {
  const Function *beat = module.getFunction("tpal_beat");
  if (!beat)
    return PreservedAnalyses::all();
  auto beats = [&](const CallGraphNode *node) {
    return any_of(*node, [&](const CallGraphNode::CallRecord &call) {
      return call.second->getFunction() == beat;
    });
  };

  CallGraph calls(module);
  for (auto cycle = scc_begin(&calls); !cycle.isAtEnd(); ++cycle) {
    if (!cycle.hasCycle() || none_of(*cycle, beats))
      continue;
    // The optimiser gives `fastcc` to just those whose callers are all known.
    for (CallGraphNode *node : *cycle)
      if (Function *function = node->getFunction();
          function && function->hasLocalLinkage() &&
          !function->hasAddressTaken() &&
          function->getCallingConv() == CallingConv::Fast)
        setConvention(*function, CallingConv::PreserveNone);
  }
  return PreservedAnalyses::none();
}
