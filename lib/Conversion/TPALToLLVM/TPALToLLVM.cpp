//===- TPALToLLVM.cpp - Lowering the tpal dialect -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Code within tasks is copied and lowered function by function. The original of
// a function that holds a mark or a record then only starts a region:
//
//   func @f(%x) { tpal.loop ... }  =>  func @f(%x) { tpal_run(@f.thunk, {%x}) }
//
//===----------------------------------------------------------------------===//

#include "TPAL/Conversion/TPALToLLVM/Passes.h"
#include "TPAL/Dialect/Transforms/Utils.h"
#include "TaskContext.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_CONVERTTPALTOLLVMPASS
#include "TPAL/Conversion/TPALToLLVM/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;
using namespace mlir::tpal;

/// Whether `function` starts a region when it is called from outside a task.
static bool startsRegion(func::FuncOp function) {
  WalkResult found = function.walk([](Operation *op) {
    return isa<LoopOp, MarkOp, JrallocOp>(op) ? WalkResult::interrupt()
                                              : WalkResult::advance();
  });
  return found.wasInterrupted() && !takesJoinRecord(function);
}

/// Refuses, before anything is changed, what the lowering cannot express.
static LogicalResult checkLowerable(Operation *op, ModuleOp module,
                                    RuntimeABI &runtime) {
  auto function = dyn_cast<func::FuncOp>(op);
  if (function && function.isExternal() && takesJoinRecord(function))
    return emitError(op->getLoc(),
                     "an external function cannot take a join record");
  auto allocation = dyn_cast<JrallocOp>(op);
  if ((function && startsRegion(function) &&
       !canLeaveTask(function.getResultTypes())) ||
      (allocation && !canLeaveTask(allocation.getType().getPartials())))
    return emitError(op->getLoc(), "a task cannot return an unranked memref");
  if (function && startsRegion(function))
    return failure(
        failed(runtime.checkStorable(op, function.getArgumentTypes())) ||
        failed(runtime.checkStorable(op, function.getResultTypes())));
  if (!isa<LoopOp, MarkOp, JrallocOp, ForkOp, JoinOp>(op))
    return success();

  function = op->getParentOfType<func::FuncOp>();
  if (!function || function->getParentOp() != module)
    return emitError(op->getLoc())
           << "'" << op->getName()
           << "' can only be lowered in a 'func.func' of the top-level module";
  for (Value operand : op->getOperands()) {
    auto argument = dyn_cast<BlockArgument>(operand);
    if (!isa<JoinRecordType>(operand.getType())) {
      if (failed(runtime.checkStorable(op, operand.getType())))
        return failure();
    } else if (!operand.getDefiningOp<JrallocOp>() &&
               !(argument && argument.getOwner() == &function.front())) {
      return emitError(op->getLoc(), "a join record must come straight from "
                                     "'tpal.jralloc' or a function's argument");
    }
  }
  return success();
}

namespace {
struct ConvertTPALToLLVMPass
    : tpal::impl::ConvertTPALToLLVMPassBase<ConvertTPALToLLVMPass> {
  using Base::Base;
  void runOnOperation() override {
    ModuleOp module = getOperation();
    RuntimeABI runtime(module);
    if (module
            .walk([&](Operation *op) {
              return WalkResult(checkLowerable(op, module, runtime));
            })
            .wasInterrupted())
      return signalPassFailure();
    module.walk(inlineCombiner);

    // Copies are made from the originals, so those are changed last.
    TaskFunctions functions(runtime);
    auto originals = llvm::to_vector(module.getOps<func::FuncOp>());
    auto regions = llvm::filter_to_vector(originals, startsRegion);
    auto thunks = llvm::map_to_vector(regions, [&](func::FuncOp function) {
      return functions.getTaskThunk(function);
    });
    while (func::FuncOp copy = functions.takePendingCopy())
      lowerTaskFunction(copy, functions, runtime);

    for (auto [function, thunk] : llvm::zip_equal(regions, thunks))
      runtime.replaceBodyWithRegion(function, thunk);
    for (func::FuncOp function : originals)
      if (takesJoinRecord(function))
        function.erase();
    module.walk([](WorkerOp op) { replaceWithZero(op); });
    module.walk([&](ThievesOp op) {
      IRRewriter rewriter(op);
      Value count = runtime.createCall(rewriter, op.getLoc(),
                                       RuntimeFunction::CountThieves, {});
      rewriter.replaceOp(
          op, createCast(rewriter, op.getLoc(), count, op.getType()));
    });
    // The points that are left are outside any task.
    module.walk([&](PrpptOp point) {
      OpBuilder builder(point);
      if (interruptible)
        runtime.createFailureCheck(builder, point.getLoc());
      point.erase();
    });
    if (runtime.hasFailed())
      signalPassFailure();
  }
};
} // namespace
