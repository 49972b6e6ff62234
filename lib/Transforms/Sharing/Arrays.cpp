//===- Arrays.cpp - Private copies of an array ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Arrays.h"

#include "TPAL/Dialect/Transforms/Utils.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::tpal;

/// Keeps the views of two workers off one cache line.
constexpr int64_t kAlignment = 64;
constexpr int64_t kMaxStackElements = 64;

static SmallVector<Value> createSizes(ImplicitLocOpBuilder &builder,
                                      Value array) {
  return llvm::map_to_vector(
      llvm::seq(cast<MemRefType>(array.getType()).getRank()), [&](int64_t dim) {
        return builder.createOrFold<memref::DimOp>(array, dim);
      });
}

Value tpal::createElementCount(ImplicitLocOpBuilder &builder, Value array) {
  IndexBuilder index(builder, builder.getLoc());
  Value count = index.constant(1);
  for (Value size : createSizes(builder, array))
    count = index.mul(size, count);
  return count;
}

void tpal::forEachElement(ImplicitLocOpBuilder &builder, Value array,
                          function_ref<void(ValueRange)> createBody) {
  IndexBuilder index(builder, builder.getLoc());
  SmallVector<Value> sizes = createSizes(builder, array);
  SmallVector<Value> zeros(sizes.size(), index.constant(0));
  if (llvm::all_of(sizes, [](Value size) { return isOneInteger(size); }))
    return createBody(zeros);
  auto loop = scf::ParallelOp::create(
      builder, zeros, sizes,
      SmallVector<Value>(sizes.size(), index.constant(1)));
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(loop.getBody());
  createBody(loop.getInductionVars());
}

static bool isTiny(Value array) {
  auto type = cast<MemRefType>(array.getType());
  return type.hasStaticShape() && type.getNumElements() <= kMaxStackElements;
}

/// For a type with a static stride or offset that no dense array has. The copy
/// then has the same strides, and so the same gaps.
static Value createWithSameLayout(ImplicitLocOpBuilder &builder, Value array) {
  IndexBuilder index(builder, builder.getLoc());
  auto type = cast<MemRefType>(array.getType());
  auto layout = memref::ExtractStridedMetadataOp::create(builder, array);
  Value zero = index.constant(0), one = index.constant(1), low = zero,
        high = zero;
  for (auto [size, stride] :
       llvm::zip_equal(layout.getSizes(), layout.getStrides())) {
    Value span = index.mul(index.sub(index.max(size, one), one), stride);
    low = index.add(low, arith::MinSIOp::create(builder, span, zero));
    high = index.add(high, arith::MaxSIOp::create(builder, span, zero));
  }
  int64_t known = type.getStridesAndOffset().second;
  Value offset = ShapedType::isDynamic(known) ? index.sub(zero, low)
                                              : index.constant(known);
  Value buffer = memref::AllocOp::create(
      builder, OpFoldResult(index.add(index.add(offset, high), one)),
      type.getElementType(), type.getMemorySpace());
  auto asInType = [&](ValueRange values, ArrayRef<int64_t> constants) {
    SmallVector<OpFoldResult> mixed;
    for (auto [value, constant] : llvm::zip_equal(values, constants))
      mixed.push_back(ShapedType::isDynamic(constant)
                          ? OpFoldResult(value)
                          : builder.getIndexAttr(constant));
    return mixed;
  };
  return memref::ReinterpretCastOp::create(
      builder, type, buffer, asInType(offset, known).front(),
      asInType(layout.getSizes(), type.getShape()),
      asInType(layout.getStrides(), type.getStridesAndOffset().first));
}

static MemRefType getDenseType(Value array) {
  return MemRefType::Builder(cast<MemRefType>(array.getType())).setLayout({});
}

/// Whether a dense array, whatever its dynamic sizes, can have `array`'s type.
static bool canBeDense(Value array) {
  auto type = cast<MemRefType>(array.getType());
  auto [strides, offset] = type.getStridesAndOffset();
  SmallVector<int64_t> dense = getDenseType(array).getStridesAndOffset().first;
  return (ShapedType::isDynamic(offset) || offset == 0) &&
         llvm::equal(strides, dense, [](int64_t stride, int64_t needed) {
           return ShapedType::isDynamic(stride) || stride == needed;
         });
}

Value tpal::createLike(ImplicitLocOpBuilder &builder, Value array,
                       bool mayUseStack) {
  if (!canBeDense(array))
    return createWithSameLayout(builder, array);
  MemRefType type = getDenseType(array);
  SmallVector<Value> dynamic;
  for (auto [dim, size] : llvm::enumerate(createSizes(builder, array)))
    if (type.isDynamicDim(dim))
      dynamic.push_back(size);
  Value copy =
      mayUseStack && isTiny(array)
          ? memref::AllocaOp::create(builder, type).getResult()
          : memref::AllocOp::create(builder, type, dynamic,
                                    builder.getI64IntegerAttr(kAlignment));
  return type == array.getType()
             ? copy
             : memref::CastOp::create(builder, array.getType(), copy);
}

void tpal::destroyLike(ImplicitLocOpBuilder &builder, Value copy,
                       bool mayUseStack) {
  if (!mayUseStack || !isTiny(copy) || !canBeDense(copy))
    memref::DeallocOp::create(builder, copy);
}

void tpal::createFill(ImplicitLocOpBuilder &builder, Value array,
                      Value element) {
  forEachElement(builder, array, [&](ValueRange indices) {
    memref::StoreOp::create(builder, element, array, indices);
  });
}

Value tpal::createDiffers(ImplicitLocOpBuilder &builder, Value lhs, Value rhs) {
  if (isa<ComplexType>(lhs.getType())) {
    auto getParts = [&](Value number) -> SmallVector<Value> {
      return {complex::ReOp::create(builder, number),
              complex::ImOp::create(builder, number)};
    };
    SmallVector<Value> left = getParts(lhs), right = getParts(rhs);
    Value real = createDiffers(builder, left[0], right[0]);
    return arith::OrIOp::create(builder, real,
                                createDiffers(builder, left[1], right[1]));
  }
  if (auto type = dyn_cast<FloatType>(lhs.getType())) {
    Type bits = builder.getIntegerType(type.getWidth());
    lhs = arith::BitcastOp::create(builder, bits, lhs);
    rhs = arith::BitcastOp::create(builder, bits, rhs);
  }
  return arith::CmpIOp::create(builder, arith::CmpIPredicate::ne, lhs, rhs);
}

void tpal::forEachChanged(ImplicitLocOpBuilder &builder, Value copy,
                          Value identity,
                          function_ref<void(Value, ValueRange)> createBody) {
  forEachElement(builder, copy, [&](ValueRange indices) {
    Value element = memref::LoadOp::create(builder, copy, indices);
    auto branch =
        scf::IfOp::create(builder, createDiffers(builder, element, identity));
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToStart(branch.thenBlock());
    createBody(element, indices);
  });
}

void tpal::narrowUpdates(Operation *scope, Value array) {
  SmallVector<Update> updates;
  for (OpOperand &use : array.getUses()) {
    if (!scope->isAncestor(use.getOwner()))
      continue;
    if (!isa<ScanOp, UpdateOp>(use.getOwner()) || use.getOperandNumber() != 1)
      return;
    updates.emplace_back(use.getOwner());
  }
  if (updates.empty())
    return;

  ImplicitLocOpBuilder builder(scope->getLoc(), scope);
  auto type = cast<MemRefType>(array.getType());
  auto dims =
      llvm::filter_to_vector(llvm::seq(type.getRank()), [&](int64_t dim) {
        Value index = updates.front().getIndices()[dim].get();
        return type.getDimSize(dim) != 1 &&
               !scope->isAncestor(index.getParentRegion()->getParentOp()) &&
               llvm::all_of(updates, [&](Update update) {
                 return update.getIndices()[dim].get() == index;
               });
      });
  if (dims.empty())
    return;
  SmallVector<OpFoldResult> offsets(type.getRank(), builder.getIndexAttr(0));
  SmallVector<OpFoldResult> sizes =
      memref::getMixedSizes(builder, scope->getLoc(), array);
  SmallVector<OpFoldResult> strides(type.getRank(), builder.getIndexAttr(1));
  Value zero = arith::ConstantIndexOp::create(builder, 0);
  for (int64_t dim : dims) {
    offsets[dim] = updates.front().getIndices()[dim].get();
    sizes[dim] = builder.getIndexAttr(1);
  }
  Value part =
      memref::SubViewOp::create(builder, array, offsets, sizes, strides);
  for (Update update : updates) {
    update.getArray().set(part);
    for (int64_t dim : dims)
      update.getIndices()[dim].set(zero);
  }
}
