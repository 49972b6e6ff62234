//===- CheckAllocations.cpp - Sizes that there is no room for -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   memref.alloca(%n) : memref<?xf64>
//
// gets, before it,
//
//   tpal.check %n >= 0 && 8 * %n does not overflow
//   scf.if 8 * %n > 16 KiB { tpal.check 8 * %n <= tpal_stack_room() }
//
//===----------------------------------------------------------------------===//

#include "RuntimeABI.h"
#include "TPAL/Conversion/TPALToLLVM/Passes.h"
#include "TPAL/Dialect/Analysis/Effort.h"
#include "TPAL/Dialect/IR/TPALOps.h"
#include "TPAL/Transforms/Safety/CheckBuilder.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_CHECKALLOCATIONSPASS
#include "TPAL/Conversion/TPALToLLVM/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;
using namespace mlir::tpal;
using arith::CmpIPredicate;

/// The runtime keeps a reserve at the end of a stack, so an alloca of up to
/// this many bytes is like any other part of a frame. It admits a tile's panel.
constexpr int64_t kUncheckedBytes = int64_t{16} << 10;

/// Returns the bytes that `sizes` take, after a check that they can be counted.
static Value createCheckedBytes(CheckBuilder &check, ArrayRef<Value> sizes,
                                uint64_t elementBytes) {
  Value zero = check.getIndex(0), bytes = check.getIndex(elementBytes);
  for (Value size : sizes) {
    SmallVector<Value, 2> halves;
    check.createOrFold<arith::MulUIExtendedOp>(halves, bytes, size);
    bytes = halves[0];
    check.require(check.equal(halves[1], zero));
    check.require(
        check.compare(CmpIPredicate::sge, check.either(size, bytes), zero));
  }
  check << "wrong shape: a buffer cannot have the shape " << sizes;
  check.finish();
  return bytes;
}

template <typename Op>
static Value createCheckedBytes(CheckBuilder &check, Op op,
                                RuntimeABI &runtime) {
  auto sizes = llvm::map_to_vector(op.getMixedSizes(), [&](OpFoldResult size) {
    return check.getIndex(size);
  });
  return createCheckedBytes(check, sizes,
                            runtime.getStride(op.getType().getElementType()));
}

/// Whether `alloca` may run again before its room is given back.
static bool accumulates(Operation *alloca) {
  for (Operation *op = alloca; !isa<FunctionOpInterface>(op);
       op = op->getParentOp()) {
    if (!op->getBlock()->isEntryBlock() &&
        !findBackwardBranches(*op->getParentRegion()).empty())
      return true;
    if (!op->getBlock()->getOps<LLVM::StackSaveOp>().empty())
      return false;
    if (isa<LoopLikeOpInterface>(op->getParentOp()))
      return true;
  }
  return false;
}

/// A static alloca is then no longer in its function's first block, so LLVM
/// does not make it a part of the frame.
static void checkRoom(CheckBuilder &check, Operation *alloca, Value bytes,
                      RuntimeABI &runtime) {
  Value isLarge =
      check.compare(CmpIPredicate::sgt, bytes,
                    check.getIndex(accumulates(alloca) ? 0 : kUncheckedBytes));
  if (matchPattern(isLarge, m_Zero()))
    return;
  check.setInsertionPointToStart(scf::IfOp::create(check, isLarge).thenBlock());
  Value room = createCast(
      check, check.getLoc(),
      runtime.createCall(check, check.getLoc(), RuntimeFunction::StackRoom, {}),
      check.getIndexType());
  check.require(check.compare(CmpIPredicate::ule, bytes, room));
  check.describe("out of memory")
      << "needs " << bytes << " bytes, but the stack has room for " << room
      << "; use 'memref.alloc'";
  check.finish();
}

static void checkAllocation(Operation *op, RuntimeABI &runtime) {
  CheckBuilder check(op);
  if (auto alloc = dyn_cast<memref::AllocOp>(op)) {
    createCheckedBytes(check, alloc, runtime);
  } else if (auto alloca = dyn_cast<memref::AllocaOp>(op)) {
    checkRoom(check, op, createCheckedBytes(check, alloca, runtime), runtime);
  } else if (auto raw = dyn_cast<LLVM::AllocaOp>(op)) {
    Value count = getValueOrCreateCastToIndexLike(
        check, op->getLoc(), check.getIndexType(), raw.getArraySize());
    Value bytes =
        createCheckedBytes(check, count, runtime.getStride(raw.getElemType()));
    checkRoom(check, op, bytes, runtime);
  }
}

namespace {
struct CheckAllocationsPass
    : tpal::impl::CheckAllocationsPassBase<CheckAllocationsPass> {
  void runOnOperation() override {
    RuntimeABI runtime(getOperation());
    for (auto function :
         llvm::to_vector(getOperation().getOps<FunctionOpInterface>()))
      function.walk([&](Operation *op) { checkAllocation(op, runtime); });
    if (runtime.hasFailed())
      signalPassFailure();
  }
};
} // namespace
