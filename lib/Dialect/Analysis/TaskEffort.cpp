//===- TaskEffort.cpp - The granularity of tasks --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Dialect/Analysis/Effort.h"
#include "TPAL/Dialect/Analysis/TaskAnalyses.h"
#include "TPAL/Dialect/IR/TPALOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::tpal;
using llvm::SaturatingAdd;
using llvm::SaturatingMultiply;

/// The paper's guess for a loop whose trip count is not known.
static constexpr uint64_t kUnknownTrips = 100;

/// The guess for an external or indirect call.
static constexpr uint64_t kUnknownCallCost = 100;

static uint64_t guessTrips(Operation *loop) {
  SmallVector<LoopRange> ranges = getLoopRanges(loop);
  uint64_t trips = ranges.empty() ? kUnknownTrips : 1;
  for (const LoopRange &range : ranges)
    trips = SaturatingMultiply(trips,
                               range.getMaxTripCount().value_or(kUnknownTrips));
  return trips;
}

TaskEffortAnalysis::TaskEffortAnalysis(Operation *module,
                                       AnalysisManager &manager)
    : graph(manager.getAnalysis<TaskGraph>()) {
  for (FunctionOpInterface function : graph.getBottomUpOrder()) {
    uint64_t effort = estimate(function.getFunctionBody());
    functionEfforts[function] = effort;
  }
}

uint64_t TaskEffortAnalysis::estimate(Region &region) const {
  uint64_t total = 0;
  for (Operation &op : region.getOps())
    total = SaturatingAdd(total, estimate(&op));
  return findBackwardBranches(region).empty()
             ? total
             : SaturatingMultiply(total, kUnknownTrips);
}

uint64_t TaskEffortAnalysis::estimate(Operation *op) const {
  uint64_t total = 0;
  if (isa<CallOpInterface, ForkOp>(op) && !graph.isRecursive(op)) {
    FunctionOpInterface callee = graph.getCallee(op);
    total = callee ? functionEfforts.lookup(callee) : kUnknownCallCost;
  }
  bool isBranch = isa<scf::IfOp, scf::IndexSwitchOp>(op);
  for (Region &region : op->getRegions())
    total = isBranch ? std::max(total, estimate(region))
                     : SaturatingAdd(total, estimate(region));
  total = SaturatingAdd(total, getOwnCost(op));
  return isa<LoopLikeOpInterface>(op)
             ? SaturatingMultiply(total, guessTrips(op))
             : total;
}

uint64_t TaskEffortAnalysis::estimate(const TaskContext &context) const {
  uint64_t total = 0;
  for (const TaskSite &site : context.sites)
    total = SaturatingAdd(total,
                          site.body ? estimate(*site.body) : estimate(site.op));
  return llvm::divideCeil(total, context.sites.size());
}
