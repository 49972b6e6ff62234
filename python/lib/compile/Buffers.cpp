//===- Buffers.cpp - What a module does with buffers ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Buffers.h"

#include "TPAL/Dialect/IR/TPALOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::tpal::python;

static bool isBuffer(Value value) {
  return isa<BaseMemRefType>(value.getType());
}

static bool mayWrite(OpOperand &use) {
  Operation *user = use.getOwner();
  // A buffer that is itself stored may be written after it is loaded.
  if (isa<memref::StoreOp, UnrealizedConversionCastOp>(user))
    return true;
  if (isa<memref::PrefetchOp>(user))
    return false;
  return !isa<MemoryEffectOpInterface>(user) ||
         hasEffect<MemoryEffects::Write>(user, use.get());
}

void ParameterWrites::visit(OpOperand &use, Summary &summary,
                            SetVector<Value> &aliases) const {
  Operation *user = use.getOwner();
  unsigned index = use.getOperandNumber();
  func::FuncOp callee = flow.getCallee(user);
  aliases.insert_range(flow.getAliases(use));
  if (isa<func::ReturnOp>(user)) {
    summary.results.insert(index);
  } else if (user->hasTrait<OpTrait::IsTerminator>()) {
    if (flow.losesTrack(use))
      aliases.insert_range(
          llvm::make_filter_range(user->getParentOp()->getResults(), isBuffer));
  } else if (callee && callee.isExternal()) {
    summary.isWritten |= !onlyReads(callee, index);
  } else if (callee) {
    Summary inner = summaries.lookup(callee.getArgument(index));
    summary.isWritten |= inner.isWritten;
    for (unsigned result : inner.results)
      aliases.insert(user->getResult(result));
  } else if (isa<HoldOp, PartOp>(user)) {
    summary.isWritten |= writesItems;
  } else if (leaksAddress(user)) {
    summary.isWritten |= usesAddresses;
  } else {
    summary.isWritten |= !isa<RegionBranchOpInterface>(user) && mayWrite(use);
  }
}

bool ParameterWrites::update(Value parameter) {
  Summary summary;
  SetVector<Value> aliases;
  aliases.insert(parameter);
  for (size_t next = 0; next < aliases.size(); ++next)
    for (OpOperand &use : aliases[next].getUses())
      visit(use, summary, aliases);
  Summary old = std::exchange(summaries[parameter], summary);
  return old.isWritten != summary.isWritten ||
         old.results.size() != summary.results.size();
}

ParameterWrites::ParameterWrites(ModuleOp module, bool usesAddresses)
    : usesAddresses(usesAddresses), flow(module) {
  for (bool changed = true; changed;) {
    changed = false;
    for (auto function : module.getOps<func::FuncOp>())
      if (!function.isExternal())
        for (Value parameter : function.getArguments())
          changed |= isBuffer(parameter) && update(parameter);
    module.walk([&](FetchOp item) {
      changed |= update(item);
      writesItems |= mayBeWritten(item);
    });
  }
}

void tpal::python::assumeDisjointArguments(FunctionOpInterface function) {
  SmallVector<Value> buffers;
  for (Value argument : function.getArguments())
    if (isa<MemRefType>(argument.getType()) && !argument.use_empty())
      buffers.push_back(argument);
  // The promise covers only the calls that come from Python.
  if (buffers.size() < 2 ||
      !SymbolTable::symbolKnownUseEmpty(function, function->getParentOp()))
    return;
  auto builder = OpBuilder::atBlockBegin(&function.front());
  auto distinct =
      memref::DistinctObjectsOp::create(builder, function.getLoc(), buffers);
  for (auto [buffer, known] : llvm::zip_equal(buffers, distinct.getResults()))
    buffer.replaceAllUsesExcept(known, distinct);
}
