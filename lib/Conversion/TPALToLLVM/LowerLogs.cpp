//===- LowerLogs.cpp - Logs, by calls of the runtime ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Conversion/TPALToLLVM/Passes.h"

#include "RuntimeABI.h"
#include "TPAL/Dialect/Transforms/Utils.h"
#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "tpal/abi.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_LOWERLOGSPASS
#include "TPAL/Conversion/TPALToLLVM/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;
using namespace mlir::tpal;

namespace {
class LogLowering {
public:
  explicit LogLowering(ModuleOp module) : runtime(module), rewriter(module) {}

  void lower(LogOpenOp op);
  void lower(LogCloseOp op);
  void lower(IsLogOp op);
  void lower(DeferOp op);

  RuntimeABI runtime;
  IRRewriter rewriter;

private:
  MemRefDescriptor getDescriptor(Value memref) {
    return MemRefDescriptor(createCast(rewriter, memref.getLoc(), memref,
                                       runtime.convertType(memref.getType())));
  }
  Value getPointer(Value memref) {
    Location loc = memref.getLoc();
    return rewriter.createOrFold<LLVM::AddrSpaceCastOp>(
        loc, runtime.getPointerType(),
        getDescriptor(memref).allocatedPtr(rewriter, loc));
  }
  /// Returns the function that calls `callee` on the operands in an entry.
  func::FuncOp getReplay(func::FuncOp callee, const Frame &frame);

  DenseMap<Operation *, func::FuncOp> replays;
};
} // namespace

void LogLowering::lower(LogOpenOp op) {
  Location loc = op.getLoc();
  MemRefDescriptor descriptor = getDescriptor(op.getArray());
  Value log = runtime.createCall(rewriter, loc, RuntimeFunction::LogOpen, {});
  descriptor.setAllocatedPtr(rewriter, loc,
                             rewriter.createOrFold<LLVM::AddrSpaceCastOp>(
                                 loc, descriptor.getElementPtrType(), log));
  rewriter.replaceOp(op, createCast(rewriter, loc, descriptor, op.getType()));
}

void LogLowering::lower(LogCloseOp op) {
  Value operands[] = {getPointer(op.getLog()), getPointer(op.getArray())};
  runtime.createCall(rewriter, op.getLoc(), RuntimeFunction::LogClose,
                     operands);
  op.erase();
}

void LogLowering::lower(IsLogOp op) {
  Location loc = op.getLoc();
  Type i64 = rewriter.getI64Type();
  Value address =
      LLVM::PtrToIntOp::create(rewriter, loc, i64, getPointer(op.getArray()));
  Value tag = LLVM::LShrOp::create(
      rewriter, loc, address,
      LLVM::ConstantOp::create(rewriter, loc, i64, TPAL_TAG_SHIFT));
  Value isLog = LLVM::ICmpOp::create(
      rewriter, loc, LLVM::ICmpPredicate::eq, tag,
      LLVM::ConstantOp::create(rewriter, loc, i64, TPAL_LOG_TAG));
  rewriter.replaceOp(op, createUnlikely(rewriter, loc, isLog));
}

func::FuncOp LogLowering::getReplay(func::FuncOp callee, const Frame &frame) {
  func::FuncOp &replay = replays[callee];
  if (replay)
    return replay;
  replay = runtime.createFunction(
      callee, "replay", rewriter.getFunctionType(runtime.getPointerType(), {}));
  auto builder = OpBuilder::atBlockBegin(&replay.front());
  Location loc = callee.getLoc();
  func::CallOp::create(builder, loc, callee,
                       frame.createLoad(builder, loc, replay.getArgument(0), 0,
                                        callee.getNumArguments()));
  func::ReturnOp::create(builder, loc);
  return replay;
}

void LogLowering::lower(DeferOp op) {
  Location loc = op.getLoc();
  auto callee = runtime.getSymbols().lookup<func::FuncOp>(op.getCallee());
  Frame frame = runtime.getClosureFrame(callee);
  Value log = getPointer(op.getLog());
  auto add = [&] {
    Value replay =
        runtime.createAddressOf(rewriter, loc, getReplay(callee, frame));
    Value entry =
        runtime.createCall(rewriter, loc, RuntimeFunction::LogAdd,
                           {log, replay, frame.createSize(rewriter, loc, log)});
    frame.createStore(rewriter, loc, entry, 0, op.getCalleeOperands());
    return entry;
  };
  if (!op.getKey()) {
    add();
    return op.erase();
  }

  Value slot = runtime.createCall(
      rewriter, loc, RuntimeFunction::LogFind,
      {log, createCast(rewriter, loc, op.getKey(), rewriter.getI64Type())});
  Value earlier = LLVM::LoadOp::create(rewriter, loc, slot.getType(), slot);
  auto branch =
      scf::IfOp::create(rewriter, loc, createIsNonZero(rewriter, loc, earlier),
                        /*withElseRegion=*/true);
  rewriter.setInsertionPointToStart(branch.thenBlock());
  SmallVector<Value> values = frame.createLoad(rewriter, loc, earlier, 0, 1);
  values.push_back(op.getCalleeOperands().front());
  auto combined = func::CallOp::create(rewriter, loc, op.getCombinerAttr(),
                                       values.front().getType(), values);
  frame.createStore(rewriter, loc, earlier, 0, combined.getResults());
  rewriter.setInsertionPointToStart(branch.elseBlock());
  LLVM::StoreOp::create(rewriter, loc, add(), slot);
  op.erase();
}

namespace {
struct LowerLogsPass : tpal::impl::LowerLogsPassBase<LowerLogsPass> {
  void runOnOperation() override {
    SmallVector<Operation *> ops;
    getOperation().walk([&](Operation *op) {
      if (isa<DeferOp, IsLogOp, LogCloseOp, LogOpenOp>(op))
        ops.push_back(op);
    });
    if (ops.empty())
      return markAllAnalysesPreserved();
    LogLowering lowering(getOperation());
    for (Operation *op : ops) {
      if (failed(lowering.runtime.checkStorable(op, op->getOperandTypes())))
        return signalPassFailure();
      lowering.rewriter.setInsertionPoint(op);
      llvm::TypeSwitch<Operation *>(op)
          .Case<DeferOp, IsLogOp, LogCloseOp, LogOpenOp>(
              [&](auto known) { lowering.lower(known); });
    }
    if (lowering.runtime.hasFailed())
      signalPassFailure();
  }
};
} // namespace
