//===- Closure.cpp - Outlined functions -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Dialect/Transforms/Closure.h"

#include "TPAL/Dialect/IR/TPALOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::tpal;

Closure Closure::close(func::FuncOp function) {
  SetVector<Value> used;
  function.walk<WalkOrder::PreOrder>([&](Operation *op) {
    for (Value operand : op->getOperands())
      if (!function.getBody().isAncestor(operand.getParentRegion()))
        used.insert(operand);
  });

  Closure closure{function, {}};
  Block &entry = function.front();
  auto builder = OpBuilder::atBlockBegin(&entry);
  for (Value value : used) {
    Operation *op = value.getDefiningOp();
    Value own;
    // A stolen task passes its view in the place of a global.
    if (op && (op->hasTrait<OpTrait::ConstantLike>() ||
               (isa<memref::GetGlobalOp>(op) &&
                llvm::none_of(value.getUsers(), llvm::IsaPred<ViewOp>)))) {
      own = builder.clone(*op)->getResult(0);
    } else {
      own = entry.addArgument(value.getType(), value.getLoc());
      closure.captures.push_back(value);
    }
    replaceAllUsesInRegionWith(value, own, function.getBody());
  }
  function.setType(builder.getFunctionType(entry.getArgumentTypes(),
                                           function.getResultTypes()));

  SmallVector<Value> own(
      entry.getArguments().take_back(closure.captures.size()));
  function.walk([&](func::CallOp call) {
    if (call.getCallee() == function.getName())
      call.getOperandsMutable().append(own);
  });
  return closure;
}

ValueRange Closure::createCall(OpBuilder &builder, ValueRange operands) {
  return func::CallOp::create(builder, function.getLoc(), function,
                              concat(operands, captures))
      .getResults();
}

FunctionFactory::FunctionFactory(Operation *outlined, const Twine &prefix,
                                 SymbolTable &symbols)
    : loc(outlined->getLoc()), prefix(prefix.str()), symbols(symbols),
      host(symbols.getOp()->getRegion(0).findAncestorOpInRegion(*outlined)) {}

func::FuncOp FunctionFactory::create(OpBuilder &builder, StringRef role,
                                     TypeRange inputs, TypeRange results) {
  auto function =
      func::FuncOp::create(loc, (prefix + "." + role).str(),
                           builder.getFunctionType(inputs, results));
  function.setPrivate();
  symbols.insert(function, host->getIterator());
  builder.setInsertionPointToStart(function.addEntryBlock());
  return function;
}
