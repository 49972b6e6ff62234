//===- Buffers.cpp - What a module does with buffers ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Buffers.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::tpal::python;

static bool isBuffer(Value value) {
  return isa<BaseMemRefType>(value.getType());
}

/// Whether an external function says that it only reads an argument. So do
/// those of MLIR's runner utilities that print.
static bool onlyReads(func::FuncOp callee, unsigned index) {
  auto access =
      callee.getArgAttrOfType<StringAttr>(index, "bufferization.access");
  return (access && access == "read") ||
         callee.getArgAttr(index, "llvm.readonly") ||
         callee.getName().starts_with("printMemref");
}

/// Whether `op` takes the address of a buffer, other than to compare it as
/// deallocation does. Where an address goes cannot be followed.
static bool leaksAddress(Operation *op) {
  return isa<memref::ExtractAlignedPointerAsIndexOp>(op) &&
         !llvm::all_of(op->getUsers(), llvm::IsaPred<arith::CmpIOp>);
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
  auto addResults = [&](Operation *op) {
    aliases.insert_range(llvm::make_filter_range(op->getResults(), isBuffer));
  };
  if (auto flow = regionFlow.find(&use); flow != regionFlow.end()) {
    aliases.insert_range(flow->second);
  } else if (auto branch = dyn_cast<BranchOpInterface>(user)) {
    if (auto argument = branch.getSuccessorBlockArgument(index))
      aliases.insert(*argument);
  } else if (isa<func::ReturnOp>(user)) {
    summary.results.insert(index);
  } else if (user->hasTrait<OpTrait::IsTerminator>()) {
    addResults(user->getParentOp());
  } else if (auto call = dyn_cast<func::CallOp>(user)) {
    auto callee = symbols.lookup<func::FuncOp>(call.getCallee());
    if (callee.isExternal()) {
      summary.isWritten |= !onlyReads(callee, index);
      return addResults(call);
    }
    Summary inner = summaries.lookup(callee.getArgument(index));
    summary.isWritten |= inner.isWritten;
    for (unsigned result : inner.results)
      aliases.insert(call.getResult(result));
  } else if (isa<memref::DistinctObjectsOp>(user)) {
    aliases.insert(user->getResult(index));
  } else if (leaksAddress(user)) {
    summary.isWritten |= usesAddresses;
  } else {
    summary.isWritten |= !isa<RegionBranchOpInterface>(user) && mayWrite(use);
    addResults(user);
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
    : usesAddresses(usesAddresses), symbols(module) {
  module.walk([&](RegionBranchOpInterface branch) {
    branch.getSuccessorOperandInputMapping(regionFlow);
  });
  for (bool changed = true; changed;) {
    changed = false;
    for (auto function : module.getOps<func::FuncOp>())
      if (!function.isExternal())
        for (Value parameter : function.getArguments())
          changed |= isBuffer(parameter) && update(parameter);
  }
}

static bool mayRetainBuffer(Operation *op) {
  auto isNumber = [](Type type) {
    return type.isIntOrIndexOrFloat() || isa<ComplexType, VectorType>(type);
  };
  if (auto function = dyn_cast<FunctionOpInterface>(op))
    return function.isExternal() &&
           !(llvm::all_of(function.getArgumentTypes(), isNumber) &&
             llvm::all_of(function.getResultTypes(), isNumber));
  if (auto global = dyn_cast<memref::GlobalOp>(op))
    return !isNumber(global.getType().getElementType());
  return leaksAddress(op) || llvm::any_of(op->getResultTypes(), [&](Type type) {
           return type.getDialect().getNamespace() == "llvm" ||
                  type.getDialect().getNamespace() == "ptr";
         });
}

bool tpal::python::mayRetainBuffers(ModuleOp module) {
  return module
      .walk([](Operation *op) {
        return mayRetainBuffer(op) ? WalkResult::interrupt()
                                   : WalkResult::advance();
      })
      .wasInterrupted();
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
