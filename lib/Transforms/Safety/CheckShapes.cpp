//===- CheckShapes.cpp - Sizes that must agree ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   linalg.add ins(%x, %y : tensor<?xf64>, tensor<?xf64>) outs(%y)
//
// gets, before it,
//
//   %same = arith.cmpi eq, dim(%x), dim(%y)
//   tpal.check %same, "wrong shape: 'linalg.add' cannot take ..."(...)
//
// Upstream's generate-runtime-verification is for debugging: it checks each
// load too, and its messages print the op instead of the sizes.
//
//===----------------------------------------------------------------------===//

#include "TPAL/Transforms/Safety/Passes.h"

#include "TPAL/Dialect/IR/TPALOps.h"
#include "TPAL/Transforms/Safety/CheckBuilder.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SparseTensor/IR/SparseTensor.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_CHECKSHAPESPASS
#include "TPAL/Transforms/Safety/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;
using namespace mlir::tpal;
using arith::CmpIPredicate;
using Sizes = SmallVector<Value>;

constexpr StringLiteral kWrongShape = "wrong shape";

static bool isArray(Type type) { return isa<TensorType, BaseMemRefType>(type); }

static Sizes getIndices(CheckBuilder &check, ArrayRef<OpFoldResult> numbers) {
  return llvm::map_to_vector(
      numbers, [&](OpFoldResult number) { return check.getIndex(number); });
}

static Value multiplyAll(CheckBuilder &check, ArrayRef<Value> sizes) {
  Value product = check.getIndex(1);
  for (Value size : sizes)
    product = check.multiply(product, size);
  return product;
}

static Value isBelow(CheckBuilder &check, Value index, Value size) {
  return check.compare(CmpIPredicate::ult, index, size);
}

static Value isNotNegative(CheckBuilder &check, Value number) {
  return check.compare(CmpIPredicate::sge, number, check.getIndex(0));
}

/// Requires the static sizes of `type`.
static void requireType(CheckBuilder &check, ArrayRef<Value> sizes, Type type) {
  auto shaped = cast<ShapedType>(type);
  if (shaped.hasRank())
    for (auto [size, known] : llvm::zip_equal(sizes, shaped.getShape()))
      if (ShapedType::isStatic(known))
        check.require(check.equal(size, check.getIndex(known)));
}

static void finishWithShapes(CheckBuilder &check, Operation *op,
                             ArrayRef<Sizes> shapes) {
  check.describe(kWrongShape)
      << (shapes.size() == 1 ? "cannot take an operand of the shape "
                             : "cannot take operands of the shapes ");
  llvm::interleave(
      shapes, [&](const Sizes &sizes) { check << sizes; },
      [&] { check << ", "; });
  auto result = op->getNumResults() == 1 && !isa<linalg::LinalgOp>(op)
                    ? dyn_cast<ShapedType>(op->getResult(0).getType())
                    : nullptr;
  if (result && result.hasRank() &&
      result.getNumDynamicDims() != size_t(result.getRank())) {
    check << " for a result of the shape [";
    llvm::interleave(
        result.getShape(),
        [&](int64_t size) {
          check << (ShapedType::isStatic(size) ? std::to_string(size) : "?");
        },
        [&] { check << ", "; });
    check << "]";
  }
  check.finish();
}

//===----------------------------------------------------------------------===//
// Linalg
//===----------------------------------------------------------------------===//

/// Returns values that `index` takes in loops of these `extents`, if none is
/// empty. They are its extremes if it is linear.
static Sizes getExtremes(CheckBuilder &check, AffineExpr index,
                         ArrayRef<Value> extents) {
  auto evaluateAt = [&](unsigned dim, int64_t position) {
    SmallVector<int64_t> point(extents.size());
    point[dim] = position;
    return AffineMap::get(extents.size(), 0, index).compose(point).front();
  };
  // The first wrap of a remainder is its greatest value.
  auto remainder = dyn_cast<AffineBinaryOpExpr>(index);
  auto modulus = index.getKind() == AffineExprKind::Mod
                     ? dyn_cast<AffineConstantExpr>(remainder.getRHS())
                     : nullptr;
  Sizes low, high;
  for (auto [dim, extent] : llvm::enumerate(extents)) {
    Value last = check.add(extent, check.getIndex(-1));
    if (modulus)
      last = check.createOrFold<arith::MinSIOp>(
          last, check.getIndex(modulus.getValue() - 1));
    bool falls = !modulus && evaluateAt(dim, 1 << 20) < evaluateAt(dim, 0);
    (falls ? low : high).push_back(last);
    (falls ? high : low).push_back(check.getIndex(0));
  }
  return {affine::expandAffineExpr(check, check.getLoc(), index, low, {}),
          affine::expandAffineExpr(check, check.getLoc(), index, high, {})};
}

static void checkStructured(linalg::LinalgOp op) {
  CheckBuilder check(op);
  SmallVector<Sizes> shapes;
  SmallVector<std::pair<AffineExpr, Value>> windows;
  Sizes extents(op.getNumLoops());
  for (OpOperand &operand : op->getOpOperands()) {
    if (!isArray(operand.get().getType()))
      continue;
    shapes.push_back(check.getSizes(operand.get()));
    for (auto [index, size] : llvm::zip_equal(
             op.getMatchingIndexingMap(&operand).getResults(), shapes.back())) {
      auto dim = dyn_cast<AffineDimExpr>(index);
      if (!dim)
        windows.emplace_back(index, size);
      else if (Value &extent = extents[dim.getPosition()]; extent)
        check.require(check.equal(extent, size));
      else
        extent = size;
    }
  }
  if (!windows.empty()) {
    Value isEmpty = check.equal(multiplyAll(check, extents), check.getIndex(0));
    for (auto [index, size] : windows)
      for (Value extreme : getExtremes(check, index, extents))
        check.require(check.either(isEmpty, isBelow(check, extreme, size)));
  }
  finishWithShapes(check, op, shapes);
}

/// The tiles of the packed operand must cover the other.
template <typename Op>
static void checkPacking(Op op, Value plain, Value packed, bool mayPad) {
  CheckBuilder check(op);
  Sizes sizes = check.getSizes(plain), packedSizes = check.getSizes(packed);
  Sizes tiles = getIndices(check, op.getMixedTiles());
  ArrayRef<int64_t> order = op.getOuterDimsPerm();
  for (unsigned outer : llvm::seq(sizes.size())) {
    int64_t dim = order.empty() ? outer : order[outer];
    Value covered = packedSizes[outer];
    auto predicate = CmpIPredicate::eq;
    for (auto [tiled, tile, inner] :
         llvm::zip_equal(op.getInnerDimsPos(), tiles,
                         ArrayRef(packedSizes).drop_front(sizes.size()))) {
      if (tiled != dim)
        continue;
      check.require(check.equal(tile, inner));
      covered = check.multiply(covered, tile);
      predicate = mayPad ? CmpIPredicate::sge : CmpIPredicate::eq;
    }
    check.require(check.compare(predicate, covered, sizes[dim]));
  }
  check.describe(kWrongShape) << "cannot hold the shape " << sizes << " in "
                              << packedSizes << " with the tiles " << tiles;
  check.finish();
}

//===----------------------------------------------------------------------===//
// Other ops on tensors and memrefs
//===----------------------------------------------------------------------===//

/// For an op whose operands and results all have one shape.
static void checkSameShapes(Operation *op) {
  SmallVector<Type> types(op->getOperandTypes());
  llvm::append_range(types, op->getResultTypes());
  auto *ranked =
      llvm::find_if(types, llvm::IsaPred<RankedTensorType, MemRefType>);
  if (ranked == types.end())
    return;
  int64_t rank = cast<ShapedType>(*ranked).getRank();

  CheckBuilder check(op);
  SmallVector<Sizes> shapes;
  for (Value operand : op->getOperands()) {
    if (!isArray(operand.getType()))
      continue;
    if (!cast<ShapedType>(operand.getType()).hasRank()) {
      Value actual = isa<TensorType>(operand.getType())
                         ? check.createOrFold<tensor::RankOp>(operand)
                         : check.createOrFold<memref::RankOp>(operand);
      check.require(check.equal(actual, check.getIndex(rank)));
      check.describe(kWrongShape)
          << "needs an operand of rank " << Twine(rank) << ", not " << actual;
      check.finish();
    }
    shapes.push_back(check.getSizes(operand, rank));
  }
  if (shapes.empty())
    return;
  for (const Sizes &sizes : llvm::drop_begin(shapes))
    for (auto [first, size] : llvm::zip_equal(shapes.front(), sizes))
      check.require(check.equal(first, size));
  for (Type type : llvm::make_filter_range(op->getResultTypes(), isArray))
    requireType(check, shapes.front(), type);
  finishWithShapes(check, op, shapes);
}

/// Code that follows a cast takes the static parts of its layout on trust.
static void checkLayout(memref::CastOp op) {
  auto type = dyn_cast<MemRefType>(op.getType());
  auto sourceType = dyn_cast<MemRefType>(op.getSource().getType());
  if (!type || !type.isStrided() ||
      (sourceType &&
       (!sourceType.isStrided() || sourceType.getLayout() == type.getLayout())))
    return;
  CheckBuilder check(op);
  Value source = op.getSource();
  if (!sourceType) {
    SmallVector<int64_t> unknown(type.getRank(), ShapedType::kDynamic);
    MemRefType general = MemRefType::Builder(type).setShape(unknown).setLayout(
        StridedLayoutAttr::get(op.getContext(), ShapedType::kDynamic, unknown));
    source = memref::CastOp::create(check, general, source);
  }
  auto actual = memref::ExtractStridedMetadataOp::create(check, source);
  Sizes strides = getIndices(check, actual.getConstifiedMixedStrides());
  Value offset = check.getIndex(actual.getConstifiedMixedOffset());
  Sizes sizes = check.getSizes(source);
  Value isEmpty = check.equal(multiplyAll(check, sizes), check.getIndex(0));
  auto requireKnown = [&](Value number, int64_t known, Value isUnused) {
    if (ShapedType::isStatic(known))
      check.require(
          check.either(check.equal(number, check.getIndex(known)), isUnused));
  };
  auto [knownStrides, knownOffset] = type.getStridesAndOffset();
  requireKnown(offset, knownOffset, isEmpty);
  for (auto [size, stride, known] :
       llvm::zip_equal(sizes, strides, knownStrides))
    requireKnown(stride, known,
                 check.either(isEmpty, check.equal(size, check.getIndex(1))));
  check.describe(kWrongShape)
      << "cannot give its result's layout to a view with the strides "
      << strides << " and the offset " << offset;
  check.finish();
}

static void checkContiguous(memref::CollapseShapeOp op) {
  if (op.getSrcType().getLayout().isIdentity())
    return;
  CheckBuilder check(op);
  auto actual = memref::ExtractStridedMetadataOp::create(check, op.getSrc());
  Sizes strides = getIndices(check, actual.getConstifiedMixedStrides());
  Sizes sizes = check.getSizes(op.getSrc());
  Value isEmpty = check.equal(multiplyAll(check, sizes), check.getIndex(0));
  for (const ReassociationIndices &group : op.getReassociationIndices()) {
    // The stride that the next dimension must have, once one has set it.
    Value isSet = arith::ConstantOp::create(check, check.getBoolAttr(false));
    Value next = check.getIndex(0);
    for (int64_t dim : llvm::reverse(group)) {
      Value isUnit = check.equal(sizes[dim], check.getIndex(1));
      Value wanted =
          check.createOrFold<arith::SelectOp>(isSet, next, strides[dim]);
      check.require(check.either(check.equal(strides[dim], wanted),
                                 check.either(isUnit, isEmpty)));
      next = check.multiply(wanted, sizes[dim]);
      isSet = check.either(isSet, check.compare(CmpIPredicate::ne, sizes[dim],
                                                check.getIndex(1)));
    }
  }
  check.describe(kWrongShape) << "cannot merge dimensions of the shape "
                              << sizes << " with the strides " << strides;
  check.finish();
}

template <typename Op>
static void checkExpansion(Op op) {
  CheckBuilder check(op);
  Sizes from = check.getSizes(op.getSrc());
  Sizes to = getIndices(check, op.getMixedOutputShape());
  for (auto [size, group] :
       llvm::zip_equal(from, op.getReassociationIndices())) {
    ArrayRef<Value> parts = ArrayRef(to).slice(group.front(), group.size());
    check.require(check.equal(size, multiplyAll(check, parts)));
    for (Value part : parts)
      check.require(isNotNegative(check, part));
  }
  check.describe(kWrongShape)
      << "cannot turn the shape " << from << " into " << to;
  check.finish();
}

template <typename Load, typename Op>
static void checkReshape(Op op) {
  if (!op.getSource().getType().hasRank() || !op.getType().hasRank())
    return;
  CheckBuilder check(op);
  Sizes from = check.getSizes(op.getSource()), to;
  for (int64_t dim : llvm::seq(op.getType().getRank())) {
    Value size = Load::create(check, op.getShape(), check.getIndex(dim));
    to.push_back(getValueOrCreateCastToIndexLike(check, op.getLoc(),
                                                 check.getIndexType(), size));
    check.require(isNotNegative(check, to.back()));
  }
  requireType(check, to, op.getType());
  check.require(check.equal(multiplyAll(check, from), multiplyAll(check, to)));
  check.describe(kWrongShape)
      << "cannot turn the shape " << from << " into " << to;
  check.finish();
}

static void checkConcatenation(Operation *op, uint64_t axis) {
  CheckBuilder check(op);
  auto shapes = llvm::map_to_vector(
      op->getOperands(), [&](Value input) { return check.getSizes(input); });
  Sizes whole = shapes.front();
  for (const Sizes &sizes : llvm::drop_begin(shapes)) {
    for (auto [dim, size] : llvm::enumerate(sizes))
      if (dim != axis)
        check.require(check.equal(whole[dim], size));
    whole[axis] = check.add(whole[axis], sizes[axis]);
  }
  requireType(check, whole, op->getResult(0).getType());
  finishWithShapes(check, op, shapes);
}

static void checkPadding(tensor::PadOp op) {
  CheckBuilder check(op);
  Sizes sizes = check.getSizes(op.getSource()), padded;
  Sizes before = getIndices(check, op.getMixedLowPad());
  Sizes after = getIndices(check, op.getMixedHighPad());
  for (auto [low, size, high] : llvm::zip_equal(before, sizes, after)) {
    check.require(isNotNegative(check, low));
    check.require(isNotNegative(check, high));
    padded.push_back(check.add(check.add(low, size), high));
  }
  requireType(check, padded, op.getType());
  check.describe(kWrongShape) << "cannot pad the shape " << sizes << " by "
                              << before << " and " << after;
  check.finish();
}

/// `part` is what is inserted into `whole`, or null.
template <typename Op>
static void checkSlice(Op op, Value whole, Value part) {
  CheckBuilder check(op);
  if (isa<tensor::ParallelInsertSliceOp>(*op))
    check.setInsertionPoint(op->getParentOp());
  Sizes limits = check.getSizes(whole);
  Sizes offsets = getIndices(check, op.getMixedOffsets());
  Sizes sizes = getIndices(check, op.getMixedSizes());
  Sizes strides = getIndices(check, op.getMixedStrides());
  for (auto [limit, first, size, stride] :
       llvm::zip_equal(limits, offsets, sizes, strides)) {
    Value last = check.add(
        first, check.multiply(check.add(size, check.getIndex(-1)), stride));
    Value isEmpty = check.equal(size, check.getIndex(0));
    check.require(isNotNegative(check, size));
    for (Value index : {first, last})
      check.require(check.either(isEmpty, isBelow(check, index, limit)));
  }
  check.describe(kWrongShape) << "has a slice of the shape " << sizes << " at "
                              << offsets << " in the shape " << limits;
  if (part) {
    Sizes given = check.getSizes(part);
    llvm::SmallBitVector dropped = op.getDroppedDims();
    const Value *next = given.begin();
    for (auto [dim, size] : llvm::enumerate(sizes))
      if (!dropped[dim])
        check.require(check.equal(size, *next++));
    check << ", for an operand of the shape " << given;
  }
  check.finish();
}

/// Whether the verifier has seen all the sizes that `op` works with.
static bool isStatic(Operation *op) {
  auto isKnown = [](Type type) {
    auto memref = dyn_cast<MemRefType>(type);
    return !isArray(type) || (cast<ShapedType>(type).hasStaticShape() &&
                              (!memref || memref.getLayout().isIdentity()));
  };
  if (isa<tensor::ReshapeOp, memref::ReshapeOp>(op) ||
      (!isa<linalg::LinalgOp>(op) &&
       llvm::any_of(op->getOperandTypes(), llvm::IsaPred<IndexType>)))
    return false;
  return llvm::all_of(op->getOperandTypes(), isKnown);
}

static void checkShapes(Operation *op) {
  llvm::TypeSwitch<Operation *>(op)
      .Case(checkStructured)
      .Case([](linalg::PackOp pack) {
        checkPacking(pack, pack.getSource(), pack.getDest(),
                     /*mayPad=*/pack.getPaddingValue() != nullptr);
      })
      .Case([](linalg::UnPackOp unpack) {
        checkPacking(unpack, unpack.getDest(), unpack.getSource(),
                     /*mayPad=*/true);
      })
      .Case<linalg::SoftmaxOp, memref::CopyOp, tensor::CastOp,
            sparse_tensor::ConvertOp, bufferization::CloneOp,
            bufferization::MaterializeInDestinationOp>(checkSameShapes)
      .Case([](memref::CastOp cast) {
        checkSameShapes(cast);
        checkLayout(cast);
      })
      .Case(checkContiguous)
      .Case(checkExpansion<memref::ExpandShapeOp>)
      .Case(checkExpansion<tensor::ExpandShapeOp>)
      .Case(checkReshape<memref::LoadOp, memref::ReshapeOp>)
      .Case(checkReshape<tensor::ExtractOp, tensor::ReshapeOp>)
      .Case([](tensor::ConcatOp concat) {
        checkConcatenation(concat, concat.getDim());
      })
      .Case([](sparse_tensor::ConcatenateOp concat) {
        checkConcatenation(concat, concat.getDimension());
      })
      .Case(checkPadding)
      .Case([](tensor::ExtractSliceOp slice) {
        checkSlice(slice, slice.getSource(), nullptr);
      })
      .Case<tensor::InsertSliceOp, tensor::ParallelInsertSliceOp>(
          [](auto slice) {
            checkSlice(slice, slice.getDest(), slice.getSource());
          })
      .Case([](arith::SelectOp select) {
        // One condition picks a whole array, of any size.
        if (isArray(select.getCondition().getType()))
          checkSameShapes(select);
      })
      .Default([](Operation *other) {
        if (OpTrait::hasElementwiseMappableTraits(other))
          checkSameShapes(other);
      });
}

namespace {
struct CheckShapesPass : tpal::impl::CheckShapesPassBase<CheckShapesPass> {
  void runOnOperation() override {
    getOperation().walk([](Operation *op) {
      if (!isStatic(op))
        checkShapes(op);
    });
  }
};
} // namespace
