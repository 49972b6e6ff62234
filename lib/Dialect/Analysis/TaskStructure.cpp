//===- TaskStructure.cpp - Recursive and loop-like parallelism ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Dialect/Analysis/TaskAnalyses.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

using namespace mlir;
using namespace mlir::tpal;

unsigned RecursiveStructureAnalysis::count(const TaskContext &context) const {
  // A set, since sites nest.
  DenseSet<Operation *> recursions;
  for (const TaskSite &site : context.sites) {
    if (site.body)
      site.body->walk([&](CallOpInterface call) {
        if (graph.isRecursive(call))
          recursions.insert(call);
      });
    else if (graph.isRecursive(site.op) && graph.isRecursive(site.origin))
      recursions.insert(site.op);
  }
  return recursions.size();
}

/// Whether one call of the function that holds `op` may run it repeatedly.
static bool isInLoop(Operation *op) {
  for (; !isa<FunctionOpInterface>(op); op = op->getParentOp())
    if (isa<LoopLikeOpInterface>(op->getParentOp()) ||
        op->getBlock()->isReachable(op->getBlock()))
      return true;
  return false;
}

LoopStructureAnalysis::LoopStructureAnalysis(Operation *module,
                                             AnalysisManager &manager) {
  const auto &graph = manager.getAnalysis<TaskGraph>();
  module->walk([&](CallOpInterface call) {
    FunctionOpInterface callee = graph.getCallee(call);
    // A loop of the callee's own is seen from its sites.
    if (graph.isRecursive(call) && !callee->isAncestor(call) && isInLoop(call))
      repeated.insert(callee);
  });
}

unsigned LoopStructureAnalysis::count(const TaskContext &context) const {
  return llvm::count_if(context.sites, [&](const TaskSite &site) {
    return site.isLoop() || isInLoop(site.origin) ||
           repeated.contains(context.function);
  });
}
