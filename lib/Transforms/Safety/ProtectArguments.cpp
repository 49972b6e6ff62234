//===- ProtectArguments.cpp - A host's tensors stay as they are -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Transforms/Safety/Passes.h"

#include "TPAL/Analysis/BufferFlow.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SparseTensor/IR/SparseTensor.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_PROTECTARGUMENTSPASS
#include "TPAL/Transforms/Safety/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;
using namespace mlir::tpal;

/// Whether bufferization might update `argument` in place.
static bool mayBeOverwritten(Value argument, const BufferFlow &flow) {
  bufferization::BufferizationOptions options;
  options.bufferizeFunctionBoundaries = true;
  bufferization::AnalysisState state(options);
  SetVector<Value> aliases;
  aliases.insert(argument);
  for (unsigned next = 0; next < aliases.size(); ++next) {
    for (OpOperand &use : aliases[next].getUses()) {
      // Upstream answers for a call only during its own analysis.
      if (func::FuncOp callee = flow.getCallee(use.getOwner())) {
        unsigned index = use.getOperandNumber();
        if (!callee.isExternal())
          aliases.insert(callee.getArgument(index));
        else if (!onlyReads(callee, index))
          return true;
        aliases.insert_range(llvm::make_filter_range(
            use.getOwner()->getResults(),
            [](Value result) { return isa<TensorType>(result.getType()); }));
        continue;
      }
      if (isa<CallOpInterface>(use.getOwner()) ||
          state.bufferizesToMemoryWrite(use))
        return true;
      for (bufferization::AliasingValue alias : state.getAliasingValues(use))
        aliases.insert(alias.value);
    }
  }
  return false;
}

/// Where `argument` only gives an output its shape, a new tensor does too. Once
/// the op is tiled, bufferization would not see that, and would copy it.
static void replaceUnreadOutputs(Value argument) {
  for (OpOperand &use : llvm::make_early_inc_range(argument.getUses())) {
    auto op = dyn_cast<linalg::LinalgOp>(use.getOwner());
    if (!op || sparse_tensor::hasAnySparseOperand(op) || !op.isDpsInit(&use) ||
        op.payloadUsesValueFromOperand(&use) ||
        !op.getMatchingIndexingMap(&use).isPermutation())
      continue;
    OpBuilder builder(op);
    use.set(tensor::EmptyOp::create(
        builder, op.getLoc(),
        tensor::getMixedSizes(builder, op.getLoc(), argument),
        getElementTypeOrSelf(argument)));
  }
}

/// Moves the body of `function` to a private one, which `calls` then go to.
static void splitOffBody(func::FuncOp function, ArrayRef<func::CallOp> calls,
                         SymbolTable &symbols) {
  func::FuncOp inner = function.cloneWithoutRegions();
  inner.setName((function.getName() + ".in_place").str());
  inner.setPrivate();
  inner->removeAttr(LLVM::LLVMDialect::getEmitCWrapperAttrName());
  inner.getBody().takeBody(function.getBody());
  symbols.insert(inner, function->getIterator());
  for (func::CallOp call : calls)
    call.setCallee(inner.getName());

  auto builder = ImplicitLocOpBuilder::atBlockEnd(function.getLoc(),
                                                  function.addEntryBlock());
  func::ReturnOp::create(
      builder, func::CallOp::create(builder, inner, function.getArguments())
                   .getResults());
}

namespace {
struct ProtectArgumentsPass
    : tpal::impl::ProtectArgumentsPassBase<ProtectArgumentsPass> {
  void runOnOperation() override {
    StringRef writable = bufferization::BufferizationDialect::kWritableAttrName;
    ModuleOp module = getOperation();
    SymbolTable symbols(module);
    BufferFlow flow(module);
    for (auto function : llvm::to_vector(module.getOps<func::FuncOp>())) {
      if (function.isExternal() ||
          (function.isPrivate() &&
           !function->hasAttr(LLVM::LLVMDialect::getEmitCWrapperAttrName())))
        continue;
      auto exposed = llvm::filter_to_vector(
          llvm::seq(function.getNumArguments()), [&](unsigned index) {
            return isa<TensorType>(function.getArgumentTypes()[index]) &&
                   !function.getArgAttr(index, writable);
          });
      if (!flow.getCalls(function).empty() &&
          llvm::any_of(exposed, [&](unsigned index) {
            return mayBeOverwritten(function.getArgument(index), flow);
          }))
        splitOffBody(function, flow.getCalls(function), symbols);
      for (unsigned index : exposed) {
        function.setArgAttr(index, writable,
                            BoolAttr::get(&getContext(), false));
        replaceUnreadOutputs(function.getArgument(index));
      }
    }
  }
};
} // namespace
