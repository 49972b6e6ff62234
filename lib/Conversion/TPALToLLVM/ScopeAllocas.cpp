//===- ScopeAllocas.cpp - Ending allocas with their scope -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//                                    %small = memref.alloca()
//   scf.for ... {                    scf.for ... {
//     %small = memref.alloca()   =>    %stack = llvm.intr.stacksave
//     %sized = memref.alloca(%n)       %sized = memref.alloca(%n)
//   }                                  llvm.intr.stackrestore %stack
//                                    }
//
//===----------------------------------------------------------------------===//

#include "TPAL/Conversion/TPALToLLVM/Passes.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_SCOPEALLOCASPASS
#include "TPAL/Conversion/TPALToLLVM/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;

/// A hoisted alloca takes room in every call, used or not, and only small ones
/// can become registers.
static constexpr int64_t kMaxHoistedElements = 64;

/// An unranked memref's descriptor is an alloca too, once it is lowered.
static bool allocatesOnStack(Operation *op) {
  return isa<memref::AllocaOp, LLVM::AllocaOp>(op) ||
         llvm::any_of(op->getResultTypes(), llvm::IsaPred<UnrankedMemRefType>);
}

static bool isSmallAlloca(Operation *op) {
  auto alloca = dyn_cast<memref::AllocaOp>(op);
  return alloca && alloca->getNumOperands() == 0 &&
         alloca.getType().getNumElements() <= kMaxHoistedElements;
}

/// Returns the loop or `memref.alloca_scope` whose end releases `op`, or null.
static Operation *getScope(Operation *op) {
  Operation *scope =
      op->getParentWithTrait<OpTrait::AutomaticAllocationScope>();
  if (isa_and_present<memref::AllocaScopeOp>(scope))
    return scope;
  if (!isa_and_present<LoopLikeOpInterface>(scope))
    return nullptr;
  // Upstream's lowering lets a loop carry an alloca on, so programs do.
  bool mayCarryIt =
      llvm::any_of(scope->getResultTypes(),
                   llvm::IsaPred<BaseMemRefType, LLVM::LLVMPointerType>);
  return mayCarryIt ? getScope(scope) : scope;
}

/// Whether each run of `scope` runs `op` at most once, so one slot serves.
static bool runsOnceIn(Operation *op, Operation *scope) {
  for (; op != scope; op = op->getParentOp())
    if (!op->getParentRegion()->hasOneBlock() ||
        (op->getParentOp() != scope &&
         isa<LoopLikeOpInterface>(op->getParentOp())))
      return false;
  return true;
}

static void restoreStackAtEnd(Operation *scope) {
  Block &body = scope->getRegion(0).front();
  auto builder = OpBuilder::atBlockBegin(&body);
  Value stack = LLVM::StackSaveOp::create(
      builder, scope->getLoc(), builder.getType<LLVM::LLVMPointerType>());
  builder.setInsertionPoint(body.getTerminator());
  LLVM::StackRestoreOp::create(builder, scope->getLoc(), stack);
}

/// Upstream cannot lower a scope once it has several blocks.
static void inlineScope(memref::AllocaScopeOp scope) {
  IRRewriter rewriter(scope);
  Operation *terminator = scope.getBody()->getTerminator();
  rewriter.inlineBlockBefore(scope.getBody(), scope);
  rewriter.replaceOp(scope, terminator->getOperands());
  rewriter.eraseOp(terminator);
}

namespace {
struct ScopeAllocasPass : tpal::impl::ScopeAllocasPassBase<ScopeAllocasPass> {
  void runOnOperation() override {
    SetVector<Operation *> growing;
    getOperation().walk([&](Operation *op) {
      Operation *scope = allocatesOnStack(op) ? getScope(op) : nullptr;
      auto function = op->getParentOfType<FunctionOpInterface>();
      if (!scope || !function)
        return;
      if (isSmallAlloca(op) && runsOnceIn(op, scope))
        op->moveBefore(&function.front().front());
      else
        growing.insert(scope);
    });
    llvm::for_each(growing, restoreStackAtEnd);
    getOperation().walk(inlineScope);
  }
};
} // namespace
