//===- ShareOutputs.cpp - Lower reducers, scans and filters ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   scf.parallel (%i) {            scf.parallel (%i) {
//     tpal.update 1, %h[%k]   =>     %own = tpal.view %h make {} merge {}
//   }                                %own[%k] += 1
//                                  }
//
// A callee updates whichever memref it is given, so it needs no change.
//
//===----------------------------------------------------------------------===//

#include "TPAL/Transforms/Sharing/Passes.h"

#include "Arrays.h"
#include "Scans.h"
#include "TPAL/Dialect/Analysis/Marks.h"
#include "TPAL/Dialect/Analysis/TaskGraph.h"
#include "TPAL/Dialect/Transforms/LoopHints.h"
#include "TPAL/Dialect/Transforms/Reductions.h"
#include "TPAL/Dialect/Transforms/Sharing.h"
#include "TPAL/Dialect/Transforms/Utils.h"
#include "Views.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_SHAREOUTPUTSPASS
#include "TPAL/Transforms/Sharing/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;
using namespace mlir::tpal;

namespace {
class OutputSharing {
public:
  OutputSharing(ModuleOp module, uint64_t maxStrip)
      : module(module), maxStrip(maxStrip), efforts(module) {}

  LogicalResult run();

  unsigned numViews = 0, numScans = 0;

private:
  /// Finds the functions that can reach an update or a scan, callers first.
  void findFunctions();
  bool isOrdered(Operation *op);
  bool reachesUpdate(Operation *root);
  /// Whether `op` is a call that cannot be followed, and could reach an update.
  bool hidesUpdate(Operation *op);
  bool canUpdateThroughPointer();
  /// Calls `visit` on each parallel op within `root` that does, outside in. It
  /// returns the ops that hold the body afterwards.
  using Visitor = function_ref<SmallVector<Operation *>(Operation *)>;
  void forEachScope(Operation *root, Visitor visit);
  void forEachScope(Visitor visit);
  Plan makePlan(Operation *scope) { return Plan(scope, symbols, *buffers); }

  Operation *prepare(Operation *scope);
  void chooseLogs();

  ModuleOp module;
  uint64_t maxStrip;
  SymbolTableCollection symbols;
  EffortAnalysis efforts;
  std::unique_ptr<DistinctBuffers> buffers;
  SetVector<Operation *> functions;
  bool hasHiddenUpdates = false;
};
} // namespace

bool OutputSharing::hidesUpdate(Operation *op) {
  auto call = dyn_cast<CallOpInterface>(op);
  if (!hasHiddenUpdates || !call)
    return false;
  auto callee = dyn_cast_if_present<FunctionOpInterface>(
      call.resolveCallableInTable(&symbols));
  return !callee || callee.isExternal();
}

bool OutputSharing::canUpdateThroughPointer() {
  findFunctions();
  return contains(module, [&](Operation *op) {
    auto address = dyn_cast<func::ConstantOp>(op);
    Operation *function =
        address ? symbols.lookupNearestSymbolFrom(op, address.getValueAttr())
                : nullptr;
    return functions.contains(function) &&
           llvm::any_of(
               Footprint(function, symbols).getAccesses(),
               [](const Access &access) { return access.isOrdered(); });
  });
}

static bool isPosted(Operation *op) {
  return op && op->hasAttr(kPostedAttrName);
}

bool OutputSharing::isOrdered(Operation *op) {
  if (auto call = dyn_cast<func::CallOp>(op))
    return isPosted(symbols.lookupNearestSymbolFrom(op, call.getCalleeAttr()));
  return isa<ScanOp, UpdateOp>(op);
}

bool OutputSharing::reachesUpdate(Operation *root) {
  return contains(root, [&](Operation *op) {
    auto call = dyn_cast<CallOpInterface>(op);
    return isOrdered(op) || hidesUpdate(op) ||
           (call && functions.contains(call.resolveCallableInTable(&symbols)));
  });
}

void OutputSharing::findFunctions() {
  TaskGraph graph(module);
  functions.clear();
  for (bool grew = true; std::exchange(grew, false);)
    for (FunctionOpInterface function : graph.getBottomUpOrder())
      if (!functions.contains(function) && reachesUpdate(function))
        grew = functions.insert(function);
  SetVector<Operation *> reaching = std::exchange(functions, {});
  for (FunctionOpInterface function : llvm::reverse(graph.getBottomUpOrder()))
    if (reaching.contains(function))
      functions.insert(function);
}

void OutputSharing::forEachScope(Operation *root, Visitor visit) {
  for (Region &region : root->getRegions()) {
    for (Operation *op :
         llvm::to_vector(llvm::make_pointer_range(region.getOps()))) {
      if (op->getNumRegions() == 0 || !reachesUpdate(op))
        continue;
      if (!isa<ParOp, scf::ParallelOp>(op)) {
        forEachScope(op, visit);
        continue;
      }
      for (Operation *holder : visit(op))
        forEachScope(holder, visit);
    }
  }
}

void OutputSharing::forEachScope(Visitor visit) {
  findFunctions();
  buffers = std::make_unique<DistinctBuffers>(module, /*isWholeProgram=*/false);
  for (Operation *function : functions)
    forEachScope(function, visit);
}

Operation *OutputSharing::prepare(Operation *scope) {
  auto loop = dyn_cast<scf::ParallelOp>(scope);
  auto isScan = [](const Access &access) {
    return access.kind == Access::Scan;
  };
  if (loop)
    inlineHelpers(loop, symbols);
  else
    scope = makeBinary(cast<ParOp>(scope));
  std::unique_ptr<Footprint> footprint =
      loop ? inlineAccesses(loop, symbols, isScan)
           : std::make_unique<Footprint>(scope, symbols);
  SetVector<Value> arrays;
  for (const Access &access : footprint->getAccesses())
    if (access.isOrdered() && access.capture)
      arrays.insert(access.capture);
  for (Value array : arrays)
    narrowUpdates(scope, array);
  // A first pass cuts only one dimension into blocks.
  if (loop && loop.getNumLoops() > 1 && loop.getNumResults() == 0 &&
      !needsOrder(loop) && llvm::any_of(footprint->getAccesses(), isScan))
    return splitOutermost(loop, {}).first;
  return scope;
}

// An op that may find a log cannot be given a first pass, which may in turn
// make a log of another array, so this goes on until nothing changes.
void OutputSharing::chooseLogs() {
  for (bool changed = true; std::exchange(changed, false);) {
    SmallVector<Operation *> serial;
    forEachScope([&](Operation *scope) -> SmallVector<Operation *> {
      Plan plan = makePlan(scope);
      for (const Access &access : plan.footprint.getAccesses())
        if (hidesUpdate(access.op))
          plan.obstacle =
              describe(access) + " may reach an update through a pointer";
      if (!plan.obstacle.empty()) {
        remarkSerial(scope) << plan.obstacle;
        serial.push_back(scope);
        return {scope};
      }
      for (const Output &output : plan.outputs) {
        if (output.hasScans && plan.slice)
          continue;
        Deferral deferral = getNeededDeferral(scope, output, efforts);
        for (Operation *op : output.ops)
          changed |= raiseDeferral(op, deferral);
      }
      return {scope};
    });
    for (Operation *scope : serial) {
      if (auto par = dyn_cast<ParOp>(scope)) {
        serializePar(par);
        continue;
      }
      auto loop = cast<scf::ParallelOp>(scope);
      llvm::for_each(SmallVector<GuardOp>(loop.getOps<GuardOp>()),
                     dropPromotionOp);
      convertToForNest(loop);
    }
  }
}

LogicalResult OutputSharing::run() {
  module.walk(expandAppend);
  module.walk([](Operation *op) {
    if (isa<ScanOp, UpdateOp>(op))
      op->getRegion(0).walk(dropOverflowFlags);
  });
  hasHiddenUpdates = canUpdateThroughPointer();
  forEachScope([&](Operation *scope) -> SmallVector<Operation *> {
    return {prepare(scope)};
  });
  chooseLogs();
  forEachScope([&](Operation *scope) -> SmallVector<Operation *> {
    Plan plan = makePlan(scope);
    if (!plan.slice)
      return {scope};
    ++numScans;
    SmallVector<Operation *> copies =
        expandScans(plan, *plan.slice, efforts, symbols, maxStrip);
    // It remembers the calls of each function.
    buffers =
        std::make_unique<DistinctBuffers>(module, /*isWholeProgram=*/false);
    return copies;
  });
  // The loops and branches that run the blocks may update other arrays.
  if (numScans != 0)
    chooseLogs();
  forEachScope([&](Operation *scope) -> SmallVector<Operation *> {
    Plan plan = makePlan(scope);
    attachViews(plan, efforts);
    numViews += plan.outputs.size();
    return {scope};
  });

  SmallVector<Operation *> updates;
  module.walk([&](Operation *op) {
    if (isOrdered(op))
      updates.push_back(op);
  });
  for (Operation *op : updates) {
    if (auto call = dyn_cast<func::CallOp>(op))
      lowerPostedCall(call);
    else
      lowerUpdate(op, symbols.getSymbolTable(op->getParentOfType<ModuleOp>()));
  }
  // It was kept out of line so that its calls could be told.
  for (auto function : module.getOps<func::FuncOp>())
    if (function->removeAttr(kPostedAttrName))
      function.setNoInline(false);
  return success();
}

namespace {
struct ShareOutputsPass : tpal::impl::ShareOutputsPassBase<ShareOutputsPass> {
  using Base::Base;

  void runOnOperation() override {
    if (!contains(getOperation(), [](Operation *op) {
          return isa<AppendOp, ScanOp, UpdateOp>(op) || isPosted(op);
        }))
      return markAllAnalysesPreserved();
    OutputSharing sharing(getOperation(), maxStrip);
    if (failed(sharing.run()))
      signalPassFailure();
    numViews += sharing.numViews;
    numScans += sharing.numScans;
  }
};
} // namespace
