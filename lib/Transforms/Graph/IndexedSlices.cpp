//===- IndexedSlices.cpp - Gathers and scatters ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A gather reads a *list* of slices from a *table*, and a scatter writes them:
//
//   scf.forall (%i) shared_outs(%list) {
//     %part = tensor.extract_slice %table[%indices[%i, 0], 0] [1, %n]
//     tensor.parallel_insert_slice %part into %list[%i, 0] [1, %n]
//   }
//
//===----------------------------------------------------------------------===//

#include "IndexedSlices.h"

#include "TPAL/Transforms/Utils.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::tpal;

namespace {
struct Slice {
  void add(OpFoldResult offset, OpFoldResult size) {
    offsets.push_back(offset);
    sizes.push_back(size);
    strides.push_back(Builder(offset.getContext()).getIndexAttr(1));
  }

  SmallVector<OpFoldResult> offsets, sizes, strides;
};
} // namespace

void tpal::lowerToSlices(Operation *op) {
  rememberWrittenName(op);
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  Location loc = op->getLoc();
  auto gather = dyn_cast<tensor::GatherOp>(op);
  auto scatter = dyn_cast<tensor::ScatterOp>(op);
  Value indices = gather ? gather.getIndices() : scatter.getIndices();
  ArrayRef<int64_t> indexed =
      gather ? gather.getGatherDims() : scatter.getScatterDims();
  Value table = gather ? gather.getSource() : scatter.getDest();
  RankedTensorType listType =
      gather ? gather.getResultType() : scatter.getSourceType();

  OpFoldResult zero = builder.getIndexAttr(0), one = builder.getIndexAttr(1);
  SmallVector<OpFoldResult> counts =
      tensor::getMixedSizes(builder, loc, indices);
  counts.pop_back();
  SmallVector<OpFoldResult> sizes = tensor::getMixedSizes(builder, loc, table);
  bool keepsUnitDims =
      size_t(listType.getRank()) == counts.size() + sizes.size();
  SmallVector<OpFoldResult> listSizes = counts, partSizes;
  for (auto [dim, size] : llvm::enumerate(sizes)) {
    if (!llvm::is_contained(indexed, dim))
      partSizes.push_back(size);
    else if (keepsUnitDims)
      partSizes.push_back(one);
  }
  listSizes.append(partSizes);
  Value destination = gather
                          ? tensor::EmptyOp::create(builder, listSizes,
                                                    listType.getElementType())
                          : table;

  auto loop = scf::ForallOp::create(
      builder, counts.empty() ? ArrayRef(one) : ArrayRef(counts), destination,
      /*mapping=*/std::nullopt);
  builder.setInsertionPointToStart(loop.getBody());
  SmallVector<Value> position = loop.getInductionVars();
  position.resize(counts.size());

  Slice inTable, inList;
  for (auto [dim, size] : llvm::enumerate(sizes))
    inTable.add(zero, size);
  for (auto [number, dim] : llvm::enumerate(indexed)) {
    SmallVector<Value> at = position;
    at.push_back(arith::ConstantIndexOp::create(builder, number));
    inTable.offsets[dim] = getValueOrCreateCastToIndexLike(
        builder, loc, builder.getIndexType(),
        tensor::ExtractOp::create(builder, indices, at));
    inTable.sizes[dim] = one;
  }
  for (Value variable : position)
    inList.add(variable, one);
  for (OpFoldResult size : partSizes)
    inList.add(zero, size);

  const Slice &from = gather ? inTable : inList,
              &to = gather ? inList : inTable;
  auto partType = RankedTensorType::get(decomposeMixedValues(partSizes).first,
                                        listType.getElementType());
  Value part =
      tensor::ExtractSliceOp::create(builder, partType, op->getOperand(0),
                                     from.offsets, from.sizes, from.strides);
  builder.setInsertionPointToStart(loop.getTerminator().getBody());
  tensor::ParallelInsertSliceOp::create(builder, part,
                                        loop.getRegionIterArgs()[0], to.offsets,
                                        to.sizes, to.strides);
  IRRewriter rewriter(op);
  rewriter.replaceOp(
      op, rewriter.createOrFold<tensor::CastOp>(loc, op->getResult(0).getType(),
                                                loop.getResult(0)));
}
