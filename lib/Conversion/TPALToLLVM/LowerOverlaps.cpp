//===- LowerOverlaps.cpp - Tests of whether memrefs overlap ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   tpal.overlap %a, %b
//
// becomes
//
//   their ranges of addresses meet && tpal_views_overlap(their layouts)
//
//===----------------------------------------------------------------------===//

#include "RuntimeABI.h"
#include "TPAL/Conversion/TPALToLLVM/Passes.h"
#include "TPAL/Dialect/Transforms/Utils.h"
#include "TPAL/Transforms/Safety/CheckBuilder.h"
#include "TPAL/Transforms/Validation/Limits.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tpal/abi.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_LOWEROVERLAPSPASS
#include "TPAL/Conversion/TPALToLLVM/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;
using namespace mlir::tpal;
using arith::CmpIPredicate;

static_assert(kMaxRank <= TPAL_MAX_RANK);

namespace {
/// A memref in bytes, with those of an element as its last dimension.
struct View {
  View(CheckBuilder &builder, Value memref, RuntimeABI &runtime);

  Value start;
  /// Its lowest and its highest address, if it is not empty.
  Value low, high;
  /// The size and the stride of each dimension.
  SmallVector<Value> dimensions;
};
} // namespace

View::View(CheckBuilder &builder, Value memref, RuntimeABI &runtime) {
  auto layout = memref::ExtractStridedMetadataOp::create(builder, memref);
  Value bytes = builder.getIndex(
      runtime.getStride(cast<MemRefType>(memref.getType()).getElementType()));
  auto inBytes = [&](OpFoldResult count) {
    return builder.multiply(builder.getIndex(count), bytes);
  };
  start = low = high = builder.add(
      memref::ExtractAlignedPointerAsIndexOp::create(builder, memref),
      inBytes(layout.getConstifiedMixedOffset()));

  auto addDimension = [&](Value size, Value stride) {
    dimensions.append({size, stride});
    Value zero = builder.getIndex(0);
    Value span =
        builder.multiply(builder.add(size, builder.getIndex(-1)), stride);
    low = builder.add(low, builder.createOrFold<arith::MinSIOp>(span, zero));
    high = builder.add(high, builder.createOrFold<arith::MaxSIOp>(span, zero));
  };
  for (auto [size, stride] :
       llvm::zip_equal(layout.getConstifiedMixedSizes(),
                       layout.getConstifiedMixedStrides()))
    addDimension(builder.getIndex(size), inBytes(stride));
  addDimension(bytes, builder.getIndex(1));
}

static Value createCall(CheckBuilder &builder, RuntimeABI &runtime,
                        ArrayRef<View> views) {
  Location loc = builder.getLoc();
  SmallVector<Value> operands;
  auto addIndex = [&](Value index) {
    operands.push_back(createCast(builder, loc, index, builder.getI64Type()));
  };
  if (views.size() == 2)
    addIndex(arith::SubIOp::create(builder, views[1].start, views[0].start));
  for (const View &view : views)
    operands.push_back(LLVM::ConstantOp::create(builder, builder.getI32Type(),
                                                view.dimensions.size() / 2));
  for (const View &view : views)
    llvm::for_each(view.dimensions, addIndex);
  return runtime.createCall(builder, loc,
                            views.size() == 2
                                ? RuntimeFunction::ViewsOverlap
                                : RuntimeFunction::ViewOverlapsItself,
                            operands);
}

/// Builds whether each dimension of `view` steps over all of the next, as in an
/// array in C's order.
static Value isNested(CheckBuilder &builder, const View &view) {
  Value nested = createBool(builder, builder.getLoc(), true);
  for (ArrayRef<Value> rest = view.dimensions; rest.size() > 2;
       rest = rest.drop_front(2)) {
    Value steps = builder.createOrFold<arith::AndIOp>(
        builder.compare(CmpIPredicate::sge, rest[1],
                        builder.multiply(rest[2], rest[3])),
        builder.compare(CmpIPredicate::sgt, rest[1], builder.getIndex(0)));
    nested = builder.createOrFold<arith::AndIOp>(steps, nested);
  }
  return nested;
}

static Value areApart(CheckBuilder &builder, const View &first,
                      const View &second, bool mayBeSame) {
  Value apart = builder.either(
      builder.compare(CmpIPredicate::ult, first.high, second.low),
      builder.compare(CmpIPredicate::ult, second.high, first.low));
  if (!mayBeSame)
    return apart;
  Value isSame = builder.equal(first.start, second.start);
  for (auto [lhs, rhs] : llvm::zip_equal(first.dimensions, second.dimensions))
    isSame =
        builder.createOrFold<arith::AndIOp>(isSame, builder.equal(lhs, rhs));
  return builder.either(apart, isSame);
}

static Value createTest(OverlapOp op, RuntimeABI &runtime) {
  CheckBuilder builder(op);
  SmallVector<View, 2> views;
  for (Value memref : op->getOperands())
    views.emplace_back(builder, memref, runtime);
  Value isHarmless =
      op.getSecond() ? areApart(builder, views[0], views[1], op.getUnlessSame())
                     : isNested(builder, views[0]);
  auto branch = scf::IfOp::create(builder, builder.getI1Type(), isHarmless,
                                  /*withElseRegion=*/true);
  builder.setInsertionPointToStart(branch.thenBlock());
  Value no = arith::ConstantOp::create(builder, builder.getBoolAttr(false));
  scf::YieldOp::create(builder, no);
  builder.setInsertionPointToStart(branch.elseBlock());
  scf::YieldOp::create(builder, createCall(builder, runtime, views));
  return branch.getResult(0);
}

namespace {
struct LowerOverlapsPass
    : tpal::impl::LowerOverlapsPassBase<LowerOverlapsPass> {
  void runOnOperation() override {
    RuntimeABI runtime(getOperation());
    getOperation().walk([&](OverlapOp op) {
      op.replaceAllUsesWith(createTest(op, runtime));
      op.erase();
    });
    if (runtime.hasFailed())
      signalPassFailure();
  }
};
} // namespace
