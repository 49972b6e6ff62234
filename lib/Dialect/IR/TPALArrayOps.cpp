//===- TPALArrayOps.cpp - Views as NumPy has them -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Dialect/IR/TPALOps.h"

using namespace mlir;
using namespace mlir::tpal;

static MemRefType getBroadcastType(MemRefType source, size_t rank) {
  SmallVector<int64_t> unknown(rank, ShapedType::kDynamic);
  return MemRefType::get(unknown, source.getElementType(),
                         StridedLayoutAttr::get(source.getContext(),
                                                ShapedType::kDynamic, unknown),
                         source.getMemorySpace());
}

void BroadcastOp::build(OpBuilder &builder, OperationState &state, Value source,
                        ValueRange sizes) {
  build(builder, state,
        getBroadcastType(cast<MemRefType>(source.getType()), sizes.size()),
        source, sizes);
}

LogicalResult BroadcastOp::verify() {
  MemRefType source = getSource().getType();
  if (getSizes().size() < source.getShape().size())
    return emitOpError("has fewer sizes than its source has dimensions");
  MemRefType expected = getBroadcastType(source, getSizes().size());
  if (getType() != expected)
    return emitOpError("must have the type ") << expected;
  return success();
}

LogicalResult ReshapeOp::verify() {
  if (getSizes().size() != getType().getShape().size())
    return emitOpError("needs a size and a stride for each dimension");
  if (ShapedType::isStatic(getType().getStridesAndOffset().second))
    return emitOpError("must have a dynamic offset");
  return success();
}
