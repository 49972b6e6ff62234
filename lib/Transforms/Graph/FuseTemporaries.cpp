//===- FuseTemporaries.cpp - Fusion on mutable arrays ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   %t = memref.alloc
//   linalg.generic ins(%a, %b) outs(%t) { addf }
//   %u = memref.alloc
//   linalg.generic ins(%t) outs(%u) { sqrt }
//   linalg.copy ins(%u) outs(%c)
//
// becomes
//
//   %out = tpal.overlap(%c, %a) or tpal.overlap(%c, %b) ? memref.alloc : %c
//   linalg.generic ins(%a, %b) outs(%out) { addf, sqrt }
//   if they overlap { copy %out to %c }
//
// Upstream fuses only tensors, which have neither views that can be written nor
// broadcasts that are decided at run time.
//
//===----------------------------------------------------------------------===//

#include "TPAL/Transforms/Graph/Passes.h"

#include "TPAL/Analysis/BufferFlow.h"
#include "TPAL/Analysis/DistinctBuffers.h"
#include "TPAL/Analysis/Effects.h"
#include "TPAL/Dialect/Transforms/Utils.h"
#include "TPAL/Transforms/Safety/OverlapTest.h"
#include "TPAL/Transforms/Utils.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Transforms/RegionUtils.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_FUSETEMPORARIESPASS
#include "TPAL/Transforms/Graph/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;
using namespace mlir::tpal;
using linalg::GenericOp;

/// More inputs would not fit in registers.
constexpr int64_t kMaxInputs = 32;
/// The cost up to which an element is computed anew for each of its repeats.
constexpr uint64_t kMaxRepeatedCost = 2;

static Value stripCasts(Value memref) {
  while (auto cast = memref.getDefiningOp<memref::CastOp>())
    memref = cast.getSource();
  return memref;
}

/// Returns what `operand` is, or broadcasts.
static Value getSource(Value operand) {
  auto broadcast = operand.getDefiningOp<BroadcastOp>();
  return stripCasts(broadcast ? broadcast.getSource() : operand);
}

/// Returns the op that fills `array`, if that is a temporary which only
/// `reader` reads, and only as it is or through one broadcast.
static GenericOp findProducer(Value array, Operation *reader) {
  auto transpose = array.getDefiningOp<memref::TransposeOp>();
  auto alloc = (transpose ? stripCasts(transpose.getIn()) : array)
                   .getDefiningOp<memref::AllocOp>();
  if (!alloc)
    return nullptr;
  GenericOp producer;
  SmallVector<Value> views{alloc};
  while (!views.empty()) {
    for (OpOperand &use : views.pop_back_val().getUses()) {
      Operation *user = use.getOwner();
      auto structured = dyn_cast<linalg::LinalgOp>(user);
      bool isOperand = structured && getSource(use.get()) == array;
      bool isOutput = isOperand && structured.isDpsInit(&use);
      if (isa<BroadcastOp, memref::CastOp, memref::TransposeOp>(user))
        views.push_back(user->getResult(0));
      else if (isOutput && !producer && isa<GenericOp>(user))
        producer = cast<GenericOp>(user);
      else if (!isa<memref::DimOp>(user) &&
               (!isOperand || isOutput || user != reader))
        return nullptr;
    }
  }
  return producer && producer->getBlock() == reader->getBlock() &&
                 producer->isBeforeInBlock(reader) &&
                 producer.getNumDpsInits() == 1 &&
                 !producer.payloadUsesValueFromOperand(
                     producer.getDpsInitOperand(0)) &&
                 producer.getIndexingMapsArray().back().isPermutation() &&
                 llvm::all_equal(producer.getIndexingMapsArray())
             ? producer
             : nullptr;
}

/// Returns the memrefs that the body of `op` names.
static SmallVector<Value> getCaptures(GenericOp op) {
  SetVector<Value> captures;
  getUsedValuesDefinedAbove(op.getRegion(), captures);
  return llvm::filter_to_vector(captures, [](Value capture) {
    return isa<BaseMemRefType>(capture.getType());
  });
}

/// Has the readers of `broadcast` read its source, if that has the same sizes.
static void bypassIfTrivial(BroadcastOp broadcast) {
  Value source = stripCasts(broadcast.getSource());
  OpBuilder builder(broadcast);
  auto isSame = [&](OpFoldResult own, Value size) {
    auto dim = dyn_cast_if_present<memref::DimOp>(size.getDefiningOp());
    auto other = getAsOpFoldResult(size);
    return isEqualConstantIntOrValue(own, other) ||
           (dim && isa<Value>(own) && cast<Value>(own).getDefiningOp() &&
            OperationEquivalence::isEquivalentTo(
                dim, cast<Value>(own).getDefiningOp(),
                OperationEquivalence::exactValueMatch, nullptr,
                OperationEquivalence::IgnoreLocations));
  };
  if (llvm::equal(memref::getMixedSizes(builder, broadcast.getLoc(), source),
                  broadcast.getSizes(), isSame))
    broadcast.getResult().replaceUsesWithIf(
        source, [](OpOperand &use) { return isa<GenericOp>(use.getOwner()); });
}

namespace {
struct FuseTemporariesPass
    : tpal::impl::FuseTemporariesPassBase<FuseTemporariesPass> {
  void runOnOperation() override {
    // The front end cannot do this, as canonical forms drop the mark.
    getOperation().walk([](memref::AllocOp alloc) {
      alloc->setAttr(kTemporaryAttrName, UnitAttr::get(alloc.getContext()));
    });
    getOperation().walk(bypassIfTrivial);
    SmallVector<linalg::LinalgOp> ops;
    getOperation().walk([&](linalg::LinalgOp op) {
      if (op.hasPureBufferSemantics())
        ops.push_back(op);
    });
    if (ops.empty())
      return;
    DistinctBuffers distinct(getOperation(), /*isWholeProgram=*/false);
    buffers = &distinct;
    for (linalg::LinalgOp op : ops) {
      if (auto copy = dyn_cast<linalg::CopyOp>(*op))
        numForwarded += writeInPlace(copy);
      else if (auto consumer = dyn_cast<GenericOp>(*op))
        while (llvm::any_of(consumer.getDpsInputOperands(),
                            [&](OpOperand *input) { return fuse(*input); }))
          ++numFused;
    }
  }

private:
  /// Whether `producer` would compute the same as a part of `consumer`.
  bool canDelay(GenericOp producer, GenericOp consumer);
  bool fuse(OpOperand &input);
  bool writeInPlace(linalg::CopyOp copy);

  DistinctBuffers *buffers = nullptr;
};
} // namespace

bool FuseTemporariesPass::canDelay(GenericOp producer, GenericOp consumer) {
  SmallVector<Value> read = getCaptures(producer);
  llvm::append_range(read, producer.getInputs());
  auto isHarmless = [&](const MemoryEffects::EffectInstance &effect) {
    return isa<MemoryEffects::Read, MemoryEffects::Allocate>(
               effect.getEffect()) ||
           isa<CallResource>(effect.getResource()) ||
           (effect.getValue() && llvm::all_of(read, [&](Value array) {
              return buffers->areDistinct(array, effect.getValue());
            }));
  };
  auto hasHarmlessEffects = [&](Operation &op) {
    auto effects = getEffectsRecursively(&op);
    return effects && llvm::all_of(*effects, isHarmless);
  };
  return llvm::all_of(*producer.getBody(), hasHarmlessEffects) &&
         std::all_of(std::next(producer->getIterator()),
                     std::next(consumer->getIterator()), hasHarmlessEffects);
}

/// Whether `broadcast` is known to repeat the elements of `producer`, and they
/// cost more than a load.
static bool repeatsCostlyElements(BroadcastOp broadcast, GenericOp producer) {
  ArrayRef<int64_t> shape =
      cast<MemRefType>(getSource(broadcast).getType()).getShape();
  uint64_t cost = 0;
  producer.getBody()->walk([&](Operation *op) { cost += getOwnCost(op); });
  return cost > kMaxRepeatedCost &&
         (shape.size() < broadcast.getSizes().size() ||
          llvm::is_contained(shape, 1));
}

bool FuseTemporariesPass::fuse(OpOperand &input) {
  auto consumer = cast<GenericOp>(input.getOwner());
  Value operand = input.get(), array = getSource(operand);
  GenericOp producer = findProducer(array, consumer);
  AffineMap map = consumer.getMatchingIndexingMap(&input);
  auto broadcast = operand.getDefiningOp<BroadcastOp>();
  // Only an operand can tell a reduction how long it is.
  if (!producer || !map.isPermutation() ||
      (producer.getNumDpsInputs() == 0 &&
       consumer.getNumReductionLoops() != 0) ||
      producer.getNumDpsInputs() + consumer.getNumDpsInputs() > kMaxInputs ||
      (broadcast && repeatsCostlyElements(broadcast, producer)) ||
      !llvm::all_of(consumer.getDpsInputOperands(),
                    [&](OpOperand *other) {
                      return getSource(other->get()) != array ||
                             (other->get() == operand &&
                              consumer.getMatchingIndexingMap(other) == map);
                    }) ||
      !canDelay(producer, consumer))
    return false;

  IRRewriter rewriter(consumer);
  Location loc = producer.getLoc();
  Block &body = *consumer.getBody(), &inner = *producer.getBody();
  SmallVector<AffineMap> maps = consumer.getIndexingMapsArray();
  for (auto [source, argument] :
       llvm::zip(producer.getInputs(), inner.getArguments())) {
    unsigned number = consumer.getNumDpsInputs();
    consumer.getInputsMutable().append(
        broadcast ? BroadcastOp::create(rewriter, loc, getSource(source),
                                        broadcast.getSizes())
                  : source);
    if (broadcast)
      bypassIfTrivial(
          consumer->getOperand(number).getDefiningOp<BroadcastOp>());
    maps.insert(maps.begin() + number, map);
    argument.replaceAllUsesWith(
        body.insertArgument(number, argument.getType(), loc));
  }
  AffineMap axes = inversePermutation(producer.getIndexingMapsArray().back());
  inner.walk([&](linalg::IndexOp index) {
    rewriter.setInsertionPoint(index);
    unsigned axis = axes.getDimPosition(index.getDim());
    unsigned added = map.getNumResults() - axes.getNumDims();
    Value position = linalg::IndexOp::create(rewriter, loc,
                                             map.getDimPosition(added + axis));
    rewriter.replaceOp(index, broadcast ? createSourceIndex(rewriter, broadcast,
                                                            axis, position)
                                        : position);
  });
  Value element = inner.getTerminator()->getOperand(0);
  body.getOperations().splice(body.begin(), inner.getOperations(),
                              inner.begin(), std::prev(inner.end()));
  for (unsigned number :
       llvm::reverse(llvm::seq<unsigned>(consumer.getNumDpsInputs()))) {
    if (consumer->getOperand(number) != operand)
      continue;
    body.getArgument(number).replaceAllUsesWith(element);
    body.eraseArgument(number);
    consumer.getInputsMutable().erase(number);
    maps.erase(maps.begin() + number);
  }
  consumer.setIndexingMapsAttr(rewriter.getAffineMapArrayAttr(maps));

  producer.erase();
  return true;
}

/// Returns the type that says all that is true of both layouts.
static MemRefType getCommonType(MemRefType lhs, MemRefType rhs) {
  auto meet = [](int64_t left, int64_t right) {
    return left == right ? left : ShapedType::kDynamic;
  };
  auto [strides, offset] = lhs.getStridesAndOffset();
  auto [otherStrides, otherOffset] = rhs.getStridesAndOffset();
  SmallVector<int64_t> shape(lhs.getShape());
  for (unsigned dim : llvm::seq(shape.size())) {
    shape[dim] = meet(shape[dim], rhs.getDimSize(dim));
    strides[dim] = meet(strides[dim], otherStrides[dim]);
  }
  return MemRefType::get(shape, lhs.getElementType(),
                         StridedLayoutAttr::get(lhs.getContext(),
                                                meet(offset, otherOffset),
                                                strides));
}

bool FuseTemporariesPass::writeInPlace(linalg::CopyOp copy) {
  Value array = stripCasts(copy.getInputs().front());
  Value target = stripCasts(copy.getOutputs().front());
  GenericOp producer = findProducer(array, copy);
  if (!producer || producer->getNextNode() != copy)
    return false;

  OverlapTest test(producer, *buffers);
  test.addOutput(target);
  SetVector<Value> sources;
  for (Value input : producer.getInputs())
    sources.insert(getSource(input));
  for (Value source : sources)
    test.addPair(target, source,
                 /*mayBeSame=*/cast<MemRefType>(source.getType()).getRank() ==
                     cast<MemRefType>(target.getType()).getRank());
  for (Value capture : getCaptures(producer))
    test.addPair(target, capture, /*mayBeSame=*/false);
  OpOperand &output = *producer.getDpsInitOperand(0);
  Value overlaps = test.get();
  if (!overlaps) {
    output.set(target);
    copy.erase();
    return true;
  }

  ImplicitLocOpBuilder builder(copy.getLoc(), producer);
  MemRefType type = getCommonType(cast<MemRefType>(array.getType()),
                                  cast<MemRefType>(target.getType()));
  auto allocate = [&]() -> SmallVector<Value> {
    auto transpose = array.getDefiningOp<memref::TransposeOp>();
    Operation *alloc = builder.clone(*getViewedBuffer(array).getDefiningOp());
    alloc->removeAttr(kTemporaryAttrName);
    Value buffer = alloc->getResult(0);
    if (transpose)
      buffer = memref::TransposeOp::create(builder, buffer,
                                           transpose.getPermutationAttr());
    return {builder.createOrFold<memref::CastOp>(type, buffer)};
  };
  auto reuse = [&]() -> SmallVector<Value> {
    return {builder.createOrFold<memref::CastOp>(type, target)};
  };
  Value chosen =
      createIf(builder, copy.getLoc(), overlaps, allocate, reuse).front();
  output.set(chosen);
  copy.getInputsMutable().assign(chosen);
  builder.setInsertionPoint(copy);
  auto branch = scf::IfOp::create(builder, overlaps);
  builder.setInsertionPointToStart(branch.thenBlock());
  // In order, as the target may overlap itself.
  IRRewriter rewriter(builder);
  (void)linalg::linalgOpToLoops(rewriter, copy);
  memref::DeallocOp::create(builder, chosen);
  copy.erase();
  return true;
}
