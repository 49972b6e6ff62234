//===- TaskContext.cpp - Hidden arguments of tasks ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TaskContext.h"

#include "TPAL/Dialect/Transforms/Utils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tpal/abi.h"

using namespace mlir;
using namespace mlir::tpal;

static bool usesScheduler(Operation *op) {
  if (auto function = dyn_cast<func::FuncOp>(op))
    return takesJoinRecord(function);
  return isa<PrpptOp, LoopOp, MarkOp, JrallocOp, WorkerOp>(op);
}

TaskFunctions::TaskFunctions(RuntimeABI &runtime) : runtime(runtime) {
  SymbolTable &symbols = runtime.getSymbols();
  DenseMap<Operation *, SmallVector<Operation *>> callers;
  SetVector<Operation *> found;
  for (auto function : cast<ModuleOp>(symbols.getOp()).getOps<func::FuncOp>())
    function.walk([&](Operation *op) {
      if (usesScheduler(op))
        found.insert(function);
      if (auto call = dyn_cast<func::CallOp>(op))
        callers[symbols.lookup(call.getCallee())].push_back(function);
    });
  for (unsigned next = 0; next < found.size(); ++next)
    found.insert_range(callers.lookup(found[next]));
  needing.insert_range(found);
}

func::FuncOp TaskFunctions::getCopy(func::FuncOp function) {
  func::FuncOp &copy = copies[function];
  if (copy)
    return copy;

  copy = function.clone();
  copy.setName((function.getName() + ".task").str());
  makeInternal(copy);
  for (BlockArgument argument : copy.getArguments())
    argument.setType(runtime.lowerRecord(argument.getType()));
  copy.setType(FunctionType::get(copy.getContext(),
                                 copy.front().getArgumentTypes(),
                                 copy.getResultTypes()));
  Type pointer = runtime.getPointerType();
  Location loc = copy.getLoc();
  // This fails only for a function type that cannot be extended.
  (void)copy.insertArguments({0, 0}, {pointer, pointer}, {}, {loc, loc});
  runtime.getSymbols().insert(copy, function->getIterator());
  pending.push_back(copy);
  return copy;
}

ValueRange TaskFunctions::createCall(OpBuilder &builder, Location loc,
                                     func::FuncOp callee, Value worker,
                                     Value mark, ValueRange operands) {
  SmallVector<Value> all(operands);
  if (needsContext(callee)) {
    callee = getCopy(callee);
    all.insert(all.begin(), {worker, mark});
  }
  return func::CallOp::create(builder, loc, callee, all).getResults();
}

func::FuncOp TaskFunctions::getTaskThunk(func::FuncOp callee) {
  func::FuncOp &thunk = taskThunks[callee];
  if (!thunk)
    thunk =
        runtime.createTaskThunk(callee, [&](OpBuilder &builder, Value worker,
                                            Value mark, ValueRange operands) {
          return createCall(builder, callee.getLoc(), callee, worker, mark,
                            operands);
        });
  return thunk;
}

func::FuncOp TaskFunctions::getHandlerThunk(const MarkLayout &layout) {
  func::FuncOp handler = layout.handler;
  func::FuncOp &thunk = handlerThunks[{
      handler, layout.ownRecord ? int64_t{*layout.ownRecord} : -1}];
  if (thunk)
    return thunk;

  OpBuilder builder(handler.getContext());
  Location loc = handler.getLoc();
  Type pointer = runtime.getPointerType(), i32 = builder.getI32Type();
  thunk = runtime.createFunction(
      handler, "thunk", builder.getFunctionType({pointer, pointer}, i32));
  builder.setInsertionPointToStart(&thunk.front());
  Value worker = thunk.getArgument(0), mark = thunk.getArgument(1);
  Frame frame = runtime.getMarkFrame(layout);
  SmallVector<Value> operands = frame.createLoad(
      builder, loc, mark, NumMarkFields,
      handler.getNumArguments() - layout.ownRecord.has_value());
  if (layout.ownRecord)
    operands.insert(operands.begin() + layout.getFirstOperandField() -
                        NumMarkFields + *layout.ownRecord,
                    frame.createAddress(builder, loc, mark, MarkRecord));
  auto createOutcome = [&](OpBuilder &nested, tpal_promotion outcome) -> Value {
    return LLVM::ConstantOp::create(nested, loc, i32, outcome);
  };

  if (!layout.isLoop) {
    createCall(builder, loc, handler, worker, mark, operands);
    Value outcome = createOutcome(builder, TPAL_PROMOTED_LAST);
    // A guard may have declined.
    if (layout.ownRecord) {
      Value newest = frame.createVolatileLoad(builder, loc, mark, MarkRecord);
      outcome = LLVM::SelectOp::create(
          builder, loc, createIsNonZero(builder, loc, newest), outcome,
          createOutcome(builder, TPAL_PROMOTED_NOTHING));
    }
    func::ReturnOp::create(builder, loc, outcome);
    return thunk;
  }

  Value next = operands[0], end = operands[1];
  auto ask = [&](OpBuilder &nested, Location) {
    Type i64 = nested.getI64Type();
    Value from = runtime.createCall(nested, loc, RuntimeFunction::ChooseSplit,
                                    {worker, createCast(nested, loc, next, i64),
                                     createCast(nested, loc, end, i64)});
    operands[0] = createCast(nested, loc, from, next.getType());
    ValueRange newEnd =
        createCall(nested, loc, handler, worker, mark, operands);
    scf::YieldOp::create(nested, loc, newEnd);
  };
  auto keep = [&](OpBuilder &nested, Location) {
    scf::YieldOp::create(nested, loc, end);
  };
  IndexBuilder index(builder, loc);
  Value newEnd =
      scf::IfOp::create(builder, loc, index.less(next, end), ask, keep)
          .getResult(0);
  frame.createStore(builder, loc, mark, LoopEnd, newEnd);
  Value isLowered = index.less(newEnd, end);
  Value some = createOutcome(builder, TPAL_PROMOTED_SOME);
  Value nothing = createOutcome(builder, TPAL_PROMOTED_NOTHING);
  Value outcome =
      LLVM::SelectOp::create(builder, loc, isLowered, some, nothing);
  func::ReturnOp::create(builder, loc, outcome);
  return thunk;
}
