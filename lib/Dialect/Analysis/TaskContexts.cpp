//===- TaskContexts.cpp - Where a module makes tasks ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Dialect/Analysis/TaskAnalyses.h"

#include "TPAL/Dialect/IR/TPALOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::tpal;

bool TaskSite::isLoop() const { return isa<scf::ParallelOp, LoopOp>(op); }

/// Only a handler, or a function that one calls, is given a join record.
static bool servesHandler(FunctionOpInterface function) {
  return llvm::any_of(function.getArgumentTypes(),
                      llvm::IsaPred<JoinRecordType>);
}

/// Returns the forks that the handler of a loop or a mark may make.
static SmallVector<Operation *> findHandlerForks(Operation *latent,
                                                 const TaskGraph &graph) {
  SmallVector<Operation *> forks;
  SetVector<FunctionOpInterface> functions;
  auto follow = [&](Operation *op) {
    FunctionOpInterface callee = graph.getCallee(op);
    if (callee && servesHandler(callee))
      functions.insert(callee);
  };
  follow(latent);
  for (unsigned next = 0; next < functions.size(); ++next) {
    functions[next]->walk([&](Operation *op) {
      if (isa<ForkOp>(op))
        forks.push_back(op);
      else
        follow(op);
    });
  }
  return forks;
}

static void addSites(TaskContext &context, Operation *op,
                     const TaskGraph &graph) {
  auto parallel = dyn_cast<scf::ParallelOp>(op);
  if (isa<ParOp, LoopOp, MarkOp>(op) ||
      (parallel && !parallel.getOps<PrpptOp>().empty()))
    for (Region &region : op->getRegions())
      context.sites.push_back({op, &region});

  if (isa<LoopOp>(op))
    context.splits.append(findHandlerForks(op, graph));
  else if (isa<MarkOp>(op))
    for (Operation *fork : findHandlerForks(op, graph))
      context.sites.push_back({fork, nullptr, op});
  // A handler's forks belong to the context that names it.
  else if (isa<ForkOp>(op) &&
           (!servesHandler(context.function) ||
            cast<ForkOp>(op).getRecord().getDefiningOp<JrallocOp>()))
    context.sites.push_back({op});
}

TaskContextAnalysis::TaskContextAnalysis(Operation *module,
                                         AnalysisManager &manager) {
  const auto &graph = manager.getAnalysis<TaskGraph>();
  module->walk([&](FunctionOpInterface function) {
    TaskContext context{function, {}, {}};
    function.walk<WalkOrder::PreOrder>(
        [&](Operation *op) { addSites(context, op, graph); });
    if (!context.sites.empty())
      contexts.push_back(std::move(context));
  });
}

SmallVector<TaskProperties> tpal::analyzeTasks(AnalysisManager manager) {
  SmallVector<TaskProperties> table;
  for (const TaskContext &context :
       manager.getAnalysis<TaskContextAnalysis>().getContexts())
    table.push_back(
        {context.function,
         manager.getAnalysis<RecursiveStructureAnalysis>().count(context),
         manager.getAnalysis<LoopStructureAnalysis>().count(context),
         manager.getAnalysis<TaskEffortAnalysis>().estimate(context),
         manager.getAnalysis<StackSizeAnalysis>().estimate(context),
         manager.getAnalysis<ClosureSizeAnalysis>().estimate(context)});
  return table;
}
