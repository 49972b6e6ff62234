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
// flow passes around go to the pool.
//
// Upstream's deallocation would also free and copy the program's own buffers.
// It refuses ops of unknown effects, and cannot follow storage that a callee
// grows.
//
//===----------------------------------------------------------------------===//

#include "TPAL/Dialect/Transforms/Utils.h"
#include "TPAL/Transforms/Bufferization/Passes.h"

#include "BufferUses.h"
#include "ForwardArguments.h"
#include "PoolScopes.h"
#include "TPAL/Analysis/Effects.h"
#include "TPAL/Dialect/IR/TPALOps.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_FREEBUFFERSPASS
#include "TPAL/Transforms/Bufferization/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;
using namespace mlir::tpal;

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

static bool makesTemporary(Operation *op) {
  return op->hasAttr(kTemporaryAttrName) || isa<ContainerOp, FetchOp>(op);
}

static SmallVector<Value> findTemporaries(Operation *function,
                                          const BufferFlow &flow) {
  SmallVector<Value> temporaries;
  function->walk([&](Operation *op) {
    func::FuncOp callee = flow.getCallee(op);
    for (OpResult result : op->getResults())
      if (makesTemporary(op) ||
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

static Value createCopy(OpBuilder &builder, Location loc, Value buffer) {
  auto type = dyn_cast<MemRefType>(buffer.getType());
  if (!type || !type.getLayout().isIdentity())
    return bufferization::CloneOp::create(builder, loc, buffer);
  // Unlike a clone, this becomes a parallel loop.
  Value copy = memref::AllocOp::create(
      builder, loc, memref::getMixedSizes(builder, loc, buffer),
      type.getElementType(), type.getMemorySpace());
  linalg::CopyOp::create(builder, loc, buffer, copy);
  return copy.getType() == type
             ? copy
             : memref::CastOp::create(builder, loc, type, copy);
}

/// The caller frees each result on its own. So this copies those that are never
/// a temporary of the function, or may be the same one as another result.
static void copyBorrowedResults(func::FuncOp function, const BufferFlow &flow) {
  DenseSet<OpOperand *> owned, shared;
  for (Value buffer : findTemporaries(function, flow)) {
    std::optional<SmallVector<OpOperand *>> uses = findUses(buffer, flow);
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
    OpBuilder builder(exit);
    for (OpOperand &result : exit->getOpOperands())
      if (returnsTemporary(function, result.getOperandNumber()) &&
          (!owned.contains(&result) || shared.contains(&result)))
        result.set(createCopy(builder, exit.getLoc(), result.get()));
  });
}

/// Returns the buffer itself if the function has pooled it, and else a copy.
static void returnFromPool(OpOperand &result) {
  auto exit = cast<func::ReturnOp>(result.getOwner());
  OpBuilder builder(exit);
  Value buffer = result.get();
  Value taken =
      PoolTakeOp::create(builder, exit.getLoc(),
                         getOrCreateMark(exit.getParentOp().front()), buffer);
  auto same = [&](OpBuilder &nested, Location loc) {
    scf::YieldOp::create(nested, loc, buffer);
  };
  auto copy = [&](OpBuilder &nested, Location loc) {
    scf::YieldOp::create(nested, loc, createCopy(nested, loc, buffer));
  };
  result.set(scf::IfOp::create(builder, exit.getLoc(), taken, same, copy)
                 .getResult(0));
}

static bool fitsOnStack(MemRefType type) {
  constexpr int64_t kMaxElements = 64;
  return type.hasStaticShape() && type.getNumElements() <= kMaxElements &&
         type.getLayout().isIdentity() && !type.getMemorySpace() &&
         !isa<ShapedType>(type.getElementType());
}

/// Frees each temporary after its last use, if that is plain, or else pools it.
/// Leaves alone those that the program may keep, which are `retained`.
static void freeTemporaries(Operation *function, const BufferFlow &flow,
                            const DenseSet<Value> &retained,
                            const DenseSet<Value> &held) {
  SmallVector<std::pair<Value, Operation *>> lastUsers;
  SmallVector<Value> pooled;
  SetVector<OpOperand *> pooledResults;
  for (Value temporary : findTemporaries(function, flow)) {
    Value buffer = temporary;
    std::optional<SmallVector<OpOperand *>> uses = findUses(buffer, flow);
    while (Value result = uses ? getSoleParResult(buffer, *uses) : nullptr) {
      buffer = result;
      uses = findUses(buffer, flow);
    }
    if (!uses) {
      if (!retained.contains(temporary))
        pooled.push_back(temporary);
      continue;
    }
    if (Operation *last = findLastUser(buffer, *uses)) {
      lastUsers.emplace_back(buffer, last);
      continue;
    }
    SmallVector<OpOperand *> returns = getReturns(*uses);
    if (returns.size() == 1 && getViewedBuffer(returns[0]->get()) == buffer &&
        returns[0]->getOwner()->getBlock() == buffer.getParentBlock())
      continue;
    pooled.push_back(temporary);
    pooledResults.insert_range(returns);
  }

  OpBuilder builder(function->getContext());
  for (auto [buffer, last] : lastUsers) {
    if (auto alloc = buffer.getDefiningOp<memref::AllocOp>();
        alloc && fitsOnStack(alloc.getType()) && !held.contains(buffer)) {
      IRRewriter(alloc).replaceOpWithNewOp<memref::AllocaOp>(
          alloc, alloc.getType(), alloc.getAlignmentAttr());
      continue;
    }
    builder.setInsertionPointAfter(last);
    memref::DeallocOp::create(builder, buffer.getLoc(), buffer);
  }
  for (Value buffer : pooled) {
    builder.setInsertionPointAfterValue(buffer);
    PoolAddOp::create(builder, buffer.getLoc(), buffer);
  }
  for (OpOperand *result : pooledResults)
    returnFromPool(*result);
}

/// Whether `op` could give up the last reference to what a container holds.
static bool mayRelease(Operation *op) {
  if (auto dealloc = dyn_cast<memref::DeallocOp>(op))
    return !dealloc.getMemref().getDefiningOp<memref::AllocOp>();
  return isa<CallOpInterface, PoolReleaseOp, ReleaseOp>(op);
}

/// Does not count a reference to an item that its container surely outlives.
static void borrowItems(ModuleOp module) {
  module.walk([](memref::DeallocOp dealloc) {
    auto fetch = dealloc.getMemref().getDefiningOp<FetchOp>();
    if (!fetch || fetch->getBlock() != dealloc->getBlock() ||
        std::any_of(fetch->getIterator(), dealloc->getIterator(),
                    [](Operation &op) { return contains(&op, mayRelease); }))
      return;
    fetch.setBorrowed(true);
    dealloc.erase();
  });
}

static bool hasTemporaries(ModuleOp module) {
  auto visit = [](Operation *op) {
    bool found = makesTemporary(op) || isa<PoolAddOp>(op);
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
  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (!hasTemporaries(module))
      return;
    forwardArguments(module);

    BufferFlow flow(module);
    DenseSet<Value> retained = flow.findRetained(/*externalsRetain=*/false);
    DenseSet<Value> held = flow.findHeld();
    // Earlier passes pool what they make, before its uses are known.
    module.walk([&](PoolAddOp add) {
      if (retained.contains(add.getBuffer()))
        add.erase();
    });
    for (auto function : module.getOps<FunctionOpInterface>()) {
      if (auto plain = dyn_cast<func::FuncOp>(*function))
        copyBorrowedResults(plain, flow);
      freeTemporaries(function, flow, retained, held);
    }
    placePoolScopes(module, flow);
    borrowItems(module);
    removeMarks(module);
  }
};
} // namespace
