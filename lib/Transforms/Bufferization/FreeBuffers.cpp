//===- FreeBuffers.cpp - Free the temporaries -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   %own = memref.alloc()
//   %temporary = memref.alloc() {tpal.temporary}
//   linalg.copy ins(%temporary) outs(%own)
//   ...
//   return %own
//
// gets a `memref.dealloc %temporary` right after the copy, and %own is left
// alone. Most temporaries are like this: they never leave their block, or are
// simply returned, or yielded by a branch of a tpal.par. Those that control
// flow passes around need ownership flags. Upstream's deallocation adds these,
// but would also free and copy the program's own buffers, so all others are
// hidden from it.
//
//===----------------------------------------------------------------------===//

#include "TPAL/Transforms/Bufferization/Passes.h"

#include "BufferUses.h"
#include "ParBranches.h"
#include "TPAL/Analysis/Effects.h"
#include "TPAL/Transforms/Workarounds/Canonicalize.h"
#include "TPAL/Transforms/Workarounds/Passes.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Bufferization/Transforms/Passes.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_FREEBUFFERSPASS
#include "TPAL/Transforms/Bufferization/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;
using namespace mlir::tpal;

//===----------------------------------------------------------------------===//
// Function results
//===----------------------------------------------------------------------===//

/// Returns the argument that `function` always returns at `index`, or null.
static BlockArgument getReturnedArgument(func::FuncOp function,
                                         unsigned index) {
  if (!function.getBody().hasOneBlock())
    return nullptr;
  auto exit = dyn_cast<func::ReturnOp>(function.front().getTerminator());
  if (!exit)
    return nullptr;
  Value result = exit.getOperand(index);
  while (auto cast = result.getDefiningOp<memref::CastOp>())
    result = cast.getSource();
  return dyn_cast<BlockArgument>(result);
}

/// A kernel that works in place returns its argument. Callers use their own
/// operand instead, so that the kernel need not return a copy.
static bool forwardArguments(func::FuncOp function, const BufferUses &uses) {
  bool changed = false;
  for (unsigned index : llvm::seq(function.getNumResults())) {
    if (!returnsTemporary(function, index))
      continue;
    BlockArgument argument = getReturnedArgument(function, index);
    Type type = function.getResultTypes()[index];
    if (!argument ||
        (argument.getType() != type &&
         !memref::CastOp::areCastCompatible(argument.getType(), type)))
      continue;
    for (func::CallOp call : uses.getCalls(function)) {
      OpBuilder builder(call);
      Value operand = call.getOperand(argument.getArgNumber());
      if (operand.getType() != type)
        operand = memref::CastOp::create(builder, call.getLoc(), type, operand);
      call.getResult(index).replaceAllUsesWith(operand);
    }
    function.removeResultAttr(
        index, StringAttr::get(function.getContext(), kTemporaryAttrName));
    changed = true;
  }
  return changed;
}

static void forwardArguments(ModuleOp module) {
  // Not the whole canonicalizer, which would drop the marks of allocations.
  MLIRContext *context = module.getContext();
  RewritePatternSet set(context);
  populateLoopGuardPatterns(set);
  scf::ForOp::getCanonicalizationPatterns(set, context);
  scf::IfOp::getCanonicalizationPatterns(set, context);
  scf::WhileOp::getCanonicalizationPatterns(set, context);
  set.add(dropRedundantBuffers);
  FrozenRewritePatternSet patterns(std::move(set));

  for (bool changed = true; changed;) {
    (void)applyPatternsGreedily(module, patterns);
    BufferUses uses(module);
    changed = false;
    for (auto function : module.getOps<func::FuncOp>())
      changed |= forwardArguments(function, uses);
  }
}

/// Upstream copies with a bufferization.clone, which is serial.
static void expandClone(bufferization::CloneOp clone) {
  auto type = dyn_cast<MemRefType>(clone.getType());
  if (!type || !type.getLayout().isIdentity())
    return;
  IRRewriter rewriter(clone);
  Location loc = clone.getLoc();
  SmallVector<Value> sizes;
  for (unsigned dim : llvm::seq(type.getRank()))
    if (type.isDynamicDim(dim))
      sizes.push_back(
          memref::DimOp::create(rewriter, loc, clone.getInput(), dim));
  Value copy = memref::AllocOp::create(rewriter, loc, type, sizes);
  linalg::CopyOp::create(rewriter, loc, clone.getInput(), copy);
  rewriter.replaceOp(clone, copy);
}

//===----------------------------------------------------------------------===//
// Ownership flags
//===----------------------------------------------------------------------===//

namespace {
/// Disguises memrefs as tuples for as long as it lives. The IR does not verify
/// meanwhile.
class Disguise {
public:
  Disguise() = default;
  Disguise(const Disguise &) = delete;

  void hide(OpOperand &operand) {
    OpBuilder builder(operand.getOwner());
    auto cast = UnrealizedConversionCastOp::create(
        builder, operand.get().getLoc(),
        builder.getTupleType(operand.get().getType()), operand.get());
    operand.set(cast.getResult(0));
    casts.push_back(cast);
  }

  void hide(OpResult result) {
    OpBuilder builder(result.getContext());
    builder.setInsertionPointAfterValue(result);
    auto cast = UnrealizedConversionCastOp::create(builder, result.getLoc(),
                                                   result.getType(), result);
    result.replaceAllUsesExcept(cast.getResult(0), cast);
    result.setType(builder.getTupleType(result.getType()));
    casts.push_back(cast);
  }

  ~Disguise() {
    for (Operation *cast : casts) {
      Value source = cast->getOperand(0);
      if (auto tuple = dyn_cast<TupleType>(source.getType()))
        source.setType(tuple.getType(0));
      cast->getResult(0).replaceAllUsesWith(source);
      cast->erase();
    }
  }

private:
  SmallVector<Operation *> casts;
};

/// The temporaries that control flow passes on, and the returns they reach.
struct Travellers {
  DenseSet<Value> buffers;
  SetVector<OpOperand *> returns;
};
} // namespace

/// Returns an op that upstream's deallocation refuses, or null.
static Operation *findOpaqueOp(func::FuncOp function) {
  Operation *opaque = nullptr;
  function.getBody().walk([&](Operation *op) {
    bool hasKnownEffects = isa<CallOpInterface, MemoryEffectOpInterface>(op) ||
                           op->hasTrait<OpTrait::HasRecursiveMemoryEffects>();
    bool hasKnownFlow = op->getNumRegions() == 0 || op->getNumResults() == 0 ||
                        isa<RegionBranchOpInterface>(op);
    if (!opaque && !(hasKnownEffects && hasKnownFlow))
      opaque = op;
  });
  return opaque;
}

static void returnCopy(OpOperand &result) {
  OpBuilder builder(result.getOwner());
  result.set(bufferization::CloneOp::create(
      builder, result.getOwner()->getLoc(), result.get()));
}

static LogicalResult freeByOwnership(func::FuncOp function,
                                     const Travellers &travellers) {
  SerialBranches branches(function);
  if (Operation *opaque = findOpaqueOp(function)) {
    InFlightDiagnostic warning = emitWarning(
        function.getLoc(),
        "tensors that loops or branches yield are not freed in this function");
    warning.attachNote(opaque->getLoc())
        << "deallocation does not understand '" << opaque->getName() << "'";
    for (OpOperand *result : travellers.returns)
      returnCopy(*result);
    return success();
  }

  SmallVector<Operation *> ops;
  function.walk([&](Operation *op) {
    if (isa<CallOpInterface, func::ReturnOp, memref::AllocOp, memref::DeallocOp,
            memref::ReallocOp, bufferization::CloneOp>(op))
      ops.push_back(op);
  });

  Disguise disguise;
  for (Operation *op : ops) {
    for (OpOperand &operand : op->getOpOperands())
      if (isa<BaseMemRefType>(operand.get().getType()) &&
          !travellers.returns.contains(&operand))
        disguise.hide(operand);
    for (OpResult result : op->getResults())
      if (isa<BaseMemRefType>(result.getType()) &&
          !travellers.buffers.contains(result))
        disguise.hide(result);
  }

  FunctionType type = function.getFunctionType();
  SymbolTableCollection symbols;
  LogicalResult result =
      bufferization::deallocateBuffersOwnershipBased(function, {}, symbols);
  function.setFunctionType(type);
  return result;
}

//===----------------------------------------------------------------------===//
// Pass
//===----------------------------------------------------------------------===//

/// Returns the last op of the buffer's block that needs it, or null if the
/// buffer may be needed after the block.
static Operation *findLastUser(Value buffer, ArrayRef<OpOperand *> uses) {
  Operation *last = buffer.getDefiningOp();
  for (OpOperand *use : uses) {
    Operation *user = last->getBlock()->findAncestorOpInBlock(*use->getOwner());
    if (!user || user->hasTrait<OpTrait::IsTerminator>())
      return nullptr;
    if (last->isBeforeInBlock(user))
      last = user;
  }
  return last;
}

/// Returns the result of a tpal.par that is always `buffer`, and is the only
/// way in which the buffer leaves its branch, or null.
static Value getSoleParResult(Value buffer, ArrayRef<OpOperand *> uses) {
  auto yields = llvm::filter_to_vector(uses, [&](OpOperand *use) {
    return use->getOwner() == &buffer.getParentBlock()->back();
  });
  if (yields.size() != 1 || getViewedBuffer(yields[0]->get()) != buffer)
    return nullptr;
  return getParResult(*yields[0]);
}

static SmallVector<Value> findTemporaries(func::FuncOp function,
                                          const BufferUses &analysis) {
  SmallVector<Value> temporaries;
  function.walk([&](Operation *op) {
    func::FuncOp callee = analysis.getCallee(op);
    for (OpResult result : op->getResults())
      if (op->hasAttr(kTemporaryAttrName) ||
          returnsTemporary(callee, result.getResultNumber()))
        temporaries.push_back(result);
  });
  return temporaries;
}

static SmallVector<OpOperand *> getReturns(ArrayRef<OpOperand *> uses) {
  return llvm::filter_to_vector(uses, [](OpOperand *use) {
    return isa<func::ReturnOp>(use->getOwner());
  });
}

/// The caller frees each result on its own. So this copies those that are never
/// a temporary of the function, or may be the same one as another result.
static void copyBorrowedResults(func::FuncOp function,
                                const BufferUses &analysis) {
  DenseSet<OpOperand *> owned, shared;
  for (Value buffer : findTemporaries(function, analysis)) {
    std::optional<SmallVector<OpOperand *>> uses = analysis.find(buffer);
    if (!uses)
      continue;
    SmallPtrSet<Operation *, 2> exits;
    SmallVector<OpOperand *> returns = getReturns(*uses);
    llvm::sort(returns, [](OpOperand *lhs, OpOperand *rhs) {
      return lhs->getOperandNumber() < rhs->getOperandNumber();
    });
    for (OpOperand *use : returns)
      (exits.insert(use->getOwner()).second ? owned : shared).insert(use);
  }

  function.walk([&](func::ReturnOp exit) {
    for (OpOperand &result : exit->getOpOperands())
      if (returnsTemporary(function, result.getOperandNumber()) &&
          (!owned.contains(&result) || shared.contains(&result)))
        returnCopy(result);
  });
}

/// Frees the temporaries whose lifetime is plain, and returns the others.
static Travellers freeAfterLastUse(func::FuncOp function,
                                   const BufferUses &analysis) {
  Travellers travellers;
  SmallVector<std::pair<Value, Operation *>> lastUsers;
  for (Value temporary : findTemporaries(function, analysis)) {
    Value buffer = temporary;
    std::optional<SmallVector<OpOperand *>> uses = analysis.find(buffer);
    while (Value result = uses ? getSoleParResult(buffer, *uses) : nullptr) {
      buffer = result;
      uses = analysis.find(buffer);
    }
    if (!uses)
      continue;
    if (Operation *last = findLastUser(buffer, *uses)) {
      lastUsers.emplace_back(buffer, last);
      continue;
    }
    SmallVector<OpOperand *> returns = getReturns(*uses);
    if (returns.size() == 1 && getViewedBuffer(returns[0]->get()) == buffer &&
        returns[0]->getOwner()->getBlock() == buffer.getParentBlock())
      continue;
    travellers.buffers.insert(temporary);
    travellers.returns.insert_range(returns);
  }

  OpBuilder builder(function.getContext());
  for (auto [buffer, last] : lastUsers) {
    builder.setInsertionPointAfter(last);
    memref::DeallocOp::create(builder, buffer.getLoc(), buffer);
  }
  return travellers;
}

static bool hasTemporaries(ModuleOp module) {
  auto visit = [](Operation *op) {
    bool found = op->hasAttr(kTemporaryAttrName);
    if (auto function = dyn_cast<func::FuncOp>(op))
      for (unsigned index : llvm::seq(function.getNumResults()))
        found |= returnsTemporary(function, index);
    return found ? WalkResult::interrupt() : WalkResult::advance();
  };
  return module.walk(visit).wasInterrupted();
}

static void removeMarks(ModuleOp module) {
  auto name = StringAttr::get(module.getContext(), kTemporaryAttrName);
  module.walk([&](Operation *op) {
    op->removeDiscardableAttr(name);
    if (auto function = dyn_cast<func::FuncOp>(op))
      for (unsigned index : llvm::seq(function.getNumResults()))
        function.removeResultAttr(index, name);
  });
}

namespace {
struct FreeBuffersPass : tpal::impl::FreeBuffersPassBase<FreeBuffersPass> {
  /// Turns ownership flags into conditional frees.
  static OpPassManager getLowering() {
    OpPassManager pm(ModuleOp::getOperationName());
    pm.addPass(createCanonicalizePass());
    pm.addPass(bufferization::createBufferDeallocationSimplificationPass());
    pm.addPass(bufferization::createLowerDeallocationsPass());
    return pm;
  }

  void getDependentDialects(DialectRegistry &registry) const override {
    registry
        .insert<bufferization::BufferizationDialect, linalg::LinalgDialect>();
    getLowering().getDependentDialects(registry);
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (!hasTemporaries(module))
      return;
    forwardArguments(module);

    BufferUses analysis(module);
    SmallVector<std::pair<func::FuncOp, Travellers>> remaining;
    for (auto function : module.getOps<func::FuncOp>()) {
      copyBorrowedResults(function, analysis);
      Travellers travellers = freeAfterLastUse(function, analysis);
      if (!travellers.buffers.empty())
        remaining.emplace_back(function, std::move(travellers));
    }
    for (auto &[function, travellers] : remaining)
      if (failed(freeByOwnership(function, travellers)))
        return signalPassFailure();
    removeMarks(module);

    module.walk(expandClone);

    OpPassManager lowering = getLowering();
    if (!remaining.empty() && failed(runPipeline(lowering, module)))
      signalPassFailure();
  }
};
} // namespace
