//===- CheckIndices.cpp - Check every index -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Transforms/Safety/Passes.h"

#include "TPAL/Dialect/Transforms/Sharing.h"
#include "TPAL/Transforms/Safety/CheckBuilder.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_CHECKINDICESPASS
#include "TPAL/Transforms/Safety/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;
using namespace mlir::tpal;

using arith::CmpIPredicate;

constexpr StringLiteral kOutOfBounds = "index out of bounds";

/// Checks the element at `indices`, but for the dimensions that are `exempt`.
static void checkElement(CheckBuilder &check, Value array,
                         ArrayRef<Value> indices,
                         const llvm::SmallBitVector &exempt = {}) {
  SmallVector<Value> sizes = check.getSizes(array);
  for (auto [dim, index, size] : llvm::enumerate(indices, sizes))
    if (exempt.empty() || !exempt[dim])
      check.require(check.compare(CmpIPredicate::ult, index, size));
  check.describe(kOutOfBounds) << "uses the element " << indices
                               << " of an array of the shape " << sizes;
  check.finish();
}

/// Checks the first and the last element of a vector that starts at `indices`.
static void checkVector(CheckBuilder &check, Value array,
                        SmallVector<Value> indices, VectorType type) {
  checkElement(check, array, indices);
  // A memref of vectors has the whole of one at an index.
  if (isa<VectorType>(getElementTypeOrSelf(array)) || type.isScalable())
    return;
  for (auto [index, lanes] :
       llvm::zip(llvm::reverse(indices), llvm::reverse(type.getShape())))
    index = check.add(index, check.getIndex(lanes - 1));
  checkElement(check, array, indices);
}

/// Checks the element of each lane that `mask` enables. It lies so far along
/// the last dimension as `getOffset` says, given the number of the lane.
static void checkLanes(CheckBuilder &check, Value array,
                       SmallVector<Value> indices, Value mask,
                       function_ref<Value(Value)> getOffset) {
  auto type = cast<VectorType>(mask.getType());
  if (type.getRank() != 1 || type.isScalable() || indices.empty())
    return;
  auto loop = scf::ForOp::create(check, check.getIndex(0),
                                 check.getIndex(type.getNumElements()),
                                 check.getIndex(1));
  check.setInsertionPointToStart(loop.getBody());
  Value lane = loop.getInductionVar();
  Value isEnabled = vector::ExtractOp::create(check, mask, OpFoldResult(lane));
  check.setInsertionPointToStart(
      scf::IfOp::create(check, isEnabled).thenBlock());
  indices.back() = check.add(indices.back(), getOffset(lane));
  checkElement(check, array, indices);
}

/// A transfer masks itself, but in the dimensions that it says are in bounds.
static void checkTransfer(CheckBuilder &check,
                          VectorTransferOpInterface transfer) {
  if (transfer.getMask() || isa<vector::MaskOp>(transfer->getParentOp()) ||
      transfer.getVectorType().isScalable() ||
      isa<VectorType>(transfer.getShapedType().getElementType()))
    return;
  SmallVector<Value> first(transfer.getIndices()), last(first);
  llvm::SmallBitVector masked(first.size());
  for (auto [number, result] :
       llvm::enumerate(transfer.getPermutationMap().getResults())) {
    auto dim = dyn_cast<AffineDimExpr>(result);
    if (!dim)
      continue;
    masked[dim.getPosition()] = !transfer.isDimInBounds(number);
    Value &index = last[dim.getPosition()];
    index = check.add(
        index, check.getIndex(transfer.getVectorType().getDimSize(number) - 1));
  }
  checkElement(check, transfer.getBase(), first, masked);
  checkElement(check, transfer.getBase(), last, masked);
}

static void checkSubview(CheckBuilder &check, memref::SubViewOp subview) {
  auto getIndices = [&](ArrayRef<OpFoldResult> numbers) {
    return llvm::map_to_vector(
        numbers, [&](OpFoldResult each) { return check.getIndex(each); });
  };
  SmallVector<Value> offsets = getIndices(subview.getMixedOffsets());
  SmallVector<Value> sizes = getIndices(subview.getMixedSizes());
  SmallVector<Value> strides = getIndices(subview.getMixedStrides());
  SmallVector<Value> whole = check.getSizes(subview.getSource());
  Value zero = check.getIndex(0),
        isEmpty = check.equal(zero, check.getIndex(1));
  for (Value size : sizes)
    isEmpty = check.either(check.equal(size, zero), isEmpty);
  for (auto [offset, size, stride, bound] :
       llvm::zip_equal(offsets, sizes, strides, whole)) {
    Value last = check.add(
        offset, check.multiply(check.add(size, check.getIndex(-1)), stride));
    check.require(check.compare(CmpIPredicate::sge, size, zero));
    for (Value end : {offset, last})
      check.require(
          check.either(check.compare(CmpIPredicate::ult, end, bound), isEmpty));
  }
  check.describe(kOutOfBounds) << "takes the sizes " << sizes << " at "
                               << offsets << ", with the strides " << strides
                               << ", from an array of the shape " << whole;
  check.finish();
}

static void checkIndices(Operation *op) {
  CheckBuilder check(op);
  using Indices = SmallVector<Value>;
  llvm::TypeSwitch<Operation *>(op)
      .Case<memref::AtomicRMWOp, memref::GenericAtomicRMWOp, memref::LoadOp,
            memref::StoreOp, ScanOp, UpdateOp>([&](auto access) {
        checkElement(check, access.getMemref(), Indices(access.getIndices()));
      })
      .Case([&](tensor::ExtractOp extract) {
        checkElement(check, extract.getTensor(), Indices(extract.getIndices()));
      })
      .Case([&](tensor::InsertOp insert) {
        checkElement(check, insert.getDest(), Indices(insert.getIndices()));
      })
      .Case<vector::LoadOp, vector::StoreOp>([&](auto access) {
        checkVector(check, access.getBase(), Indices(access.getIndices()),
                    access.getVectorType());
      })
      .Case<vector::MaskedLoadOp, vector::MaskedStoreOp>([&](auto access) {
        checkLanes(check, access.getBase(), Indices(access.getIndices()),
                   access.getMask(), [](Value lane) { return lane; });
      })
      .Case<vector::GatherOp, vector::ScatterOp>([&](auto access) {
        if (isa<vector::MaskOp>(op->getParentOp()) ||
            access.getOffsets().size() != 1)
          return;
        checkLanes(check, access.getBase(), Indices(access.getOffsets()),
                   access.getMask(), [&](Value lane) {
                     Value offset = vector::ExtractOp::create(
                         check, access.getIndices(), OpFoldResult(lane));
                     return getValueOrCreateCastToIndexLike(
                         check, op->getLoc(), check.getIndexType(), offset);
                   });
      })
      .Case([&](VectorTransferOpInterface transfer) {
        checkTransfer(check, transfer);
      })
      .Case([&](memref::SubViewOp subview) { checkSubview(check, subview); });
}

namespace {
struct CheckIndicesPass : tpal::impl::CheckIndicesPassBase<CheckIndicesPass> {
  void runOnOperation() override {
    getOperation().walk([](FunctionOpInterface function) {
      function.walk(expandAppend);
      function.walk(checkIndices);
    });
  }
};
} // namespace
