//===- Closure.cpp - Outlined functions -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Dialect/Transforms/Closure.h"

#include "TPAL/Dialect/IR/TPALOps.h"
#include "TPAL/Dialect/Transforms/Sharing.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::tpal;

bool tpal::isCheapToRecompute(Operation *op) {
  return op->hasTrait<OpTrait::ConstantLike>() ||
         isa<arith::CmpIOp, arith::ExtSIOp, arith::ExtUIOp, arith::IndexCastOp,
             memref::DimOp>(op);
}

/// Builds `value` anew from those that are `known`.
static Value recompute(OpBuilder &builder, Value value, IRMapping &known) {
  if (!known.contains(value)) {
    for (Value operand : value.getDefiningOp()->getOperands())
      recompute(builder, operand, known);
    builder.clone(*value.getDefiningOp(), known);
  }
  return known.lookup(value);
}

static bool isWithinPromotionOp(Operation *op) {
  return op && (isForPromotion(op) || isWithinPromotionOp(op->getParentOp()));
}

/// Whether `value` costs less to compute from the others in `used` than to
/// capture.
static bool followsFrom(Value value, const SetVector<Value> &used) {
  Operation *op = value.getDefiningOp();
  // A stolen task passes its view in the place of a global.
  if (isa_and_present<memref::GetGlobalOp>(op))
    return llvm::none_of(value.getUsers(), llvm::IsaPred<ViewOp>);
  if (!op || !isCheapToRecompute(op))
    return false;
  // A guard or a view moves on to a function that is given only the captures.
  return (op->getNumOperands() == 0 ||
          llvm::none_of(value.getUsers(), isWithinPromotionOp)) &&
         llvm::all_of(op->getOperands(), [&](Value operand) {
           return used.contains(operand) || followsFrom(operand, used);
         });
}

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
  IRMapping own;
  for (Value value : used) {
    if (followsFrom(value, used))
      continue;
    own.map(value, entry.addArgument(value.getType(), value.getLoc()));
    closure.captures.push_back(value);
  }
  for (Value value : used)
    replaceAllUsesInRegionWith(value, recompute(builder, value, own),
                               function.getBody());
  function.setType(builder.getFunctionType(entry.getArgumentTypes(),
                                           function.getResultTypes()));

  SmallVector<Value> arguments(
      entry.getArguments().take_back(closure.captures.size()));
  function.walk([&](func::CallOp call) {
    if (call.getCallee() == function.getName())
      call.getOperandsMutable().append(arguments);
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
