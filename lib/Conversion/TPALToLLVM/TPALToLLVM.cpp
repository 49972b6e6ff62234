//===- TPALToLLVM.cpp - Polls, marks and runtime calls --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//                                  mark = {older, @h.thunk, -, end, operands}
//   tpal.loop (%i) = %begin to     if (flag) { mark.next = begin + 1; beat() }
//       %end handler @h(...) {     for (i = begin; i < volatile mark.end; ++i)
//       {
//     tpal.prppt              =>     if (tagged flag & ANY_POINT) {
//     call @f()                        mark.next = i + 1; beat()
//   }                                }
//                                    mark.next = i + 1; @f.task(worker, &mark)
//                                  }
//
// The position of a loop stays in a register, and is written to its mark only
// where a beat may look at it.
//
//===----------------------------------------------------------------------===//

#include "TPAL/Conversion/TPALToLLVM/Passes.h"
#include "TPAL/Conversion/TPALToLLVM/PollTag.h"
#include "TPAL/Dialect/Transforms/Utils.h"
#include "TaskContext.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tpal/abi.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_CONVERTTPALTOLLVMPASS
#include "TPAL/Conversion/TPALToLLVM/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;
using namespace mlir::tpal;

namespace {
/// Lowers the tpal ops of one function that has the hidden arguments. In such a
/// function a join record is a pointer, so records are reached as operand 0
/// rather than through the typed accessors.
class FunctionLowering {
public:
  FunctionLowering(func::FuncOp function, TaskFunctions &functions,
                   RuntimeABI &runtime)
      : function(function), functions(functions), runtime(runtime),
        worker(function.getArgument(0)) {}

  void run() {
    for (Block &block : function)
      lowerBlock(block);
    for (JrallocOp allocation : llvm::make_second_range(allocations))
      allocation.erase();
  }

private:
  struct RunningLoop {
    Frame frame;
    Value mark;
    /// The number of the iteration that is running.
    Value iteration;
  };

  void lowerBlock(Block &block);
  void lower(PrpptOp point);
  void lower(LoopOp loop);
  void lower(JrallocOp allocation);
  void lower(ForkOp fork);
  void lower(JoinOp join);
  void lower(func::CallOp call);

  /// Writes out the positions of the running loops; returns the newest mark.
  Value publishMarks(OpBuilder &builder, Location loc);

  /// Beats if any of the `mask` bits is set in the byte at `flag`.
  void createPoll(OpBuilder &builder, Location loc, Value flag, uint8_t mask);

  func::FuncOp function;
  TaskFunctions &functions;
  RuntimeABI &runtime;
  Value worker;
  /// The loops around the op being lowered, oldest first.
  SmallVector<RunningLoop> running;
  /// The slot of each record, and the op that names its combiner.
  DenseMap<Value, JrallocOp> allocations;
};
} // namespace

void FunctionLowering::lowerBlock(Block &block) {
  for (Operation &op : llvm::make_early_inc_range(block))
    llvm::TypeSwitch<Operation *>(&op)
        .Case<PrpptOp, LoopOp, JrallocOp, ForkOp, JoinOp, func::CallOp>(
            [&](auto known) { lower(known); })
        .Default([&](Operation *other) {
          for (Region &region : other->getRegions())
            for (Block &nested : region)
              lowerBlock(nested);
        });
}

Value FunctionLowering::publishMarks(OpBuilder &builder, Location loc) {
  IndexBuilder index(builder, loc);
  for (const RunningLoop &loop : running)
    loop.frame.createStore(builder, loc, loop.mark, MarkNext,
                           index.add(loop.iteration, index.constant(1)));
  return running.empty() ? function.getArgument(1) : running.back().mark;
}

void FunctionLowering::createPoll(OpBuilder &builder, Location loc, Value flag,
                                  uint8_t mask) {
  Type byte = builder.getI8Type();
  Value state = LLVM::LoadOp::create(builder, loc, byte, flag, /*alignment=*/1,
                                     /*isVolatile=*/true);
  Value bits = LLVM::AndOp::create(
      builder, loc, state, LLVM::ConstantOp::create(builder, loc, byte, mask));
  Value isDue =
      LLVM::ICmpOp::create(builder, loc, LLVM::ICmpPredicate::ne, bits,
                           LLVM::ConstantOp::create(builder, loc, byte, 0));
  createUnlikelyIf(builder, loc, isDue, [&](OpBuilder &compensation) {
    runtime.createCall(compensation, loc, RuntimeFunction::Beat,
                       {worker, publishMarks(compensation, loc)});
  });
}

void FunctionLowering::lower(PrpptOp point) {
  OpBuilder builder(point);
  Value tagged = LLVM::AddrSpaceCastOp::create(
      builder, point.getLoc(),
      builder.getType<LLVM::LLVMPointerType>(kPollAddressSpace), worker);
  createPoll(builder, point.getLoc(), tagged, TPAL_FLAG_ANY_POINT);
  point.erase();
}

void FunctionLowering::lower(LoopOp loop) {
  OpBuilder builder(loop);
  Location loc = loop.getLoc();
  func::FuncOp handler = functions.lookup(loop.getHandlerAttr());
  Frame frame = functions.getMarkFrame(handler);
  Value mark = frame.createAlloca(builder, loc);
  Value older = running.empty() ? function.getArgument(1) : running.back().mark;
  frame.createStore(builder, loc, mark, MarkOlder, older, /*isVolatile=*/true);
  frame.createStore(builder, loc, mark, MarkHandler,
                    runtime.createAddressOf(
                        builder, loc, functions.getHandlerThunk(handler)));
  frame.createStore(builder, loc, mark, MarkEnd, loop.getEnd(),
                    /*isVolatile=*/true);
  frame.createStore(builder, loc, mark, MarkOperands,
                    loop.getHandlerOperands());

  // This test is never a nop, so a waiting worker is served without a signal.
  running.push_back({frame, mark, loop.getBegin()});
  createPoll(builder, loc, worker, TPAL_FLAG_LOOP_ENTRY | TPAL_FLAG_ANY_POINT);

  BlockArgument iteration = expandLoop(loop, [&](OpBuilder &condition) {
    return frame
        .createLoad(condition, loc, mark, MarkEnd, 1, /*isVolatile=*/true)
        .front();
  });
  running.back().iteration = iteration;
  lowerBlock(*iteration.getOwner());
  running.pop_back();
}

void FunctionLowering::lower(JrallocOp allocation) {
  OpBuilder builder(allocation);
  Location loc = allocation.getLoc();
  Frame frame = runtime.getRecordFrame();
  Value slot = frame.createAlloca(builder, loc);
  Value null = LLVM::ZeroOp::create(builder, loc, runtime.getPointerType());
  frame.createStore(builder, loc, slot, 0, null, /*isVolatile=*/true);
  allocation->getResult(0).replaceAllUsesWith(slot);
  allocations[slot] = allocation;
}

void FunctionLowering::lower(ForkOp fork) {
  OpBuilder builder(fork);
  Location loc = fork.getLoc();
  func::FuncOp callee = functions.lookup(fork.getCalleeAttr());
  Frame frame = runtime.getClosureFrame(callee.getFunctionType());
  Value closure =
      runtime.createCall(builder, loc, RuntimeFunction::ClosureAlloc,
                         {worker, frame.createSize(builder, loc, worker)});
  frame.createStore(builder, loc, closure, callee.getNumResults(),
                    fork.getCalleeOperands());
  Value body =
      runtime.createAddressOf(builder, loc, functions.getTaskThunk(callee));
  runtime.createCall(builder, loc, RuntimeFunction::Fork,
                     {worker, fork->getOperand(0), body, closure});
  fork.erase();
}

void FunctionLowering::lower(JoinOp join) {
  Value slot = join->getOperand(0);
  JrallocOp allocation = allocations.lookup(slot);
  auto whileNotEmpty = [&](OpBuilder &builder, Location loc, ValueRange own) {
    Value newest =
        runtime.getRecordFrame()
            .createLoad(builder, loc, slot, 0, 1, /*isVolatile=*/true)
            .front();
    Value hasTask = LLVM::ICmpOp::create(
        builder, loc, LLVM::ICmpPredicate::ne, newest,
        LLVM::ZeroOp::create(builder, loc, newest.getType()));
    Value rarely = LLVM::ExpectOp::create(
        builder, loc, hasTask,
        LLVM::ConstantOp::create(builder, loc, hasTask.getType(), 0));
    scf::ConditionOp::create(builder, loc, rarely, own);
  };
  auto foldNewest = [&](OpBuilder &builder, Location loc, ValueRange own) {
    Value mark = publishMarks(builder, loc);
    Value closure = runtime.createCall(builder, loc, RuntimeFunction::Join,
                                       {worker, mark, slot});
    ValueRange merged;
    if (!own.empty()) {
      Frame results =
          runtime.getClosureFrame(builder.getFunctionType({}, own.getTypes()));
      SmallVector<Value> operands(own);
      operands.append(results.createLoad(builder, loc, closure, 0, own.size()));
      llvm::append_range(operands, allocation.getCombinerOperands());
      merged = functions.createCall(
          builder, loc, functions.lookup(allocation.getCombinerAttr()), worker,
          mark, operands);
    }
    scf::YieldOp::create(builder, loc, merged);
  };
  IRRewriter rewriter(join);
  rewriter.replaceOpWithNewOp<scf::WhileOp>(join, join.getResultTypes(),
                                            join.getPartials(), whileNotEmpty,
                                            foldNewest);
}

void FunctionLowering::lower(func::CallOp call) {
  func::FuncOp callee = functions.lookup(call.getCalleeAttr());
  if (!functions.needsContext(callee))
    return;
  IRRewriter rewriter(call);
  Value mark = publishMarks(rewriter, call.getLoc());
  rewriter.replaceOp(call,
                     functions.createCall(rewriter, call.getLoc(), callee,
                                          worker, mark, call.getOperands()));
}

/// Whether `function` starts a region when it is called from outside a task.
static bool startsRegion(func::FuncOp function) {
  WalkResult found = function.walk([](Operation *op) {
    return isa<LoopOp, JrallocOp>(op) ? WalkResult::interrupt()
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
  if (!isa<LoopOp, JrallocOp, ForkOp, JoinOp>(op))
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
      FunctionLowering(copy, functions, runtime).run();

    for (auto [function, thunk] : llvm::zip_equal(regions, thunks))
      runtime.replaceBodyWithEntry(function, RuntimeFunction::Run, thunk);
    for (func::FuncOp function : originals)
      if (takesJoinRecord(function))
        function.erase();
    // The points that are left are outside any task.
    module.walk([](PrpptOp point) { point.erase(); });
    if (runtime.hasFailed())
      signalPassFailure();
  }
};
} // namespace
