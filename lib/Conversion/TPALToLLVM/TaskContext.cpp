//===- TaskContext.cpp - Hidden arguments of tasks ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TaskContext.h"

#include "Callers.h"
#include "TPAL/Dialect/Transforms/Utils.h"

using namespace mlir;
using namespace mlir::tpal;

TaskFunctions::TaskFunctions(RuntimeABI &runtime) : runtime(runtime) {
  auto usesScheduler = [](Operation *op) {
    if (auto function = dyn_cast<func::FuncOp>(op))
      return takesJoinRecord(function);
    return isa<PrpptOp, LoopOp, JrallocOp>(op);
  };
  needing = findFunctionsReaching(runtime.getSymbols(), usesScheduler,
                                  llvm::IsaPred<func::CallOp>);
}

/// A join record is passed as the address of its slot.
static Type lowerRecord(Type type) {
  return isa<JoinRecordType>(type)
             ? LLVM::LLVMPointerType::get(type.getContext())
             : type;
}

func::FuncOp TaskFunctions::getCopy(func::FuncOp function) {
  func::FuncOp &copy = copies[function];
  if (copy)
    return copy;

  copy = function.clone();
  copy.setName((function.getName() + ".task").str());
  makeInternal(copy);
  for (BlockArgument argument : copy.getArguments())
    argument.setType(lowerRecord(argument.getType()));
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

Frame TaskFunctions::getMarkFrame(func::FuncOp handler) const {
  return runtime.getMarkFrame(llvm::map_to_vector(
      handler.getArgumentTypes().drop_front(2), lowerRecord));
}

func::FuncOp TaskFunctions::getHandlerThunk(func::FuncOp handler) {
  func::FuncOp &thunk = handlerThunks[handler];
  if (thunk)
    return thunk;

  Type pointer = runtime.getPointerType();
  thunk = runtime.createFunction(handler, "thunk",
                                 FunctionType::get(handler.getContext(),
                                                   {pointer, pointer},
                                                   handler.getResultTypes()));
  auto builder = OpBuilder::atBlockEnd(&thunk.front());
  Location loc = handler.getLoc();
  Value worker = thunk.getArgument(0), mark = thunk.getArgument(1);
  Frame frame = getMarkFrame(handler);
  SmallVector<Value> operands =
      frame.createLoad(builder, loc, mark, MarkNext, 2);
  operands.append(frame.createLoad(builder, loc, mark, MarkOperands,
                                   handler.getNumArguments() - 2));
  func::ReturnOp::create(
      builder, loc, createCall(builder, loc, handler, worker, mark, operands));
  return thunk;
}
