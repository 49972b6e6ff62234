//===- DecomposeOps.cpp - Composite ops to structured ops -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   %y = math.exp %x : tensor<8xf32>
//
// becomes
//
//   %empty = tensor.empty() : tensor<8xf32>
//   %y = linalg.generic ins(%x) outs(%empty) { math.exp }
//
// and a softmax, a pack or an unpack becomes a few such ops.
//
//===----------------------------------------------------------------------===//

#include "TPAL/Transforms/Graph/Passes.h"

#include "TPAL/Transforms/Utils.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_DECOMPOSEOPSPASS
#include "TPAL/Transforms/Graph/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;
using namespace mlir::tpal;

/// Upstream decomposes a softmax on tensors only, so this views buffers as
/// tensors. Bufferization turns the final copy into one of `outs` onto itself.
static linalg::SoftmaxOp moveToTensors(RewriterBase &rewriter,
                                       linalg::SoftmaxOp softmax) {
  Location loc = softmax.getLoc();
  auto view = [&](Value buffer, bool writable) -> Value {
    return bufferization::ToTensorOp::create(
        rewriter, loc, memref::getTensorTypeFromMemRefType(buffer.getType()),
        buffer, /*restrict=*/true, writable);
  };
  Value input = view(softmax.getInput(), /*writable=*/false);
  Value output = view(softmax.getOutput(), /*writable=*/true);
  auto onTensors = linalg::SoftmaxOp::create(
      rewriter, loc, output.getType(), input, output, softmax.getDimension());
  bufferization::MaterializeInDestinationOp::create(
      rewriter, loc, TypeRange(), onTensors->getResult(0), softmax.getOutput(),
      /*restrict=*/false, /*writable=*/true);
  rewriter.eraseOp(softmax);
  return onTensors;
}

/// Returns a generic op that computes each element of a tensor like `output`.
static Value createGeneric(
    ImplicitLocOpBuilder &builder, ValueRange inputs, Value output,
    function_ref<Value(ImplicitLocOpBuilder &, ValueRange)> createElement) {
  int64_t rank = cast<ShapedType>(output.getType()).getRank();
  auto buildBody = [&](OpBuilder &nested, Location loc, ValueRange elements) {
    ImplicitLocOpBuilder body(loc, nested);
    linalg::YieldOp::create(body, createElement(body, elements));
  };
  return linalg::GenericOp::create(
             builder, output.getType(), inputs, output,
             SmallVector<AffineMap>(inputs.size() + 1,
                                    builder.getMultiDimIdentityMap(rank)),
             SmallVector<utils::IteratorType>(rank,
                                              utils::IteratorType::parallel),
             buildBody)
      .getResult(0);
}

/// Upstream's lowering needs constant tiles. This looks each element up.
static Value createDynamicPack(linalg::PackOp pack) {
  ImplicitLocOpBuilder builder(pack.getLoc(), pack);
  int64_t rank = pack.getSourceRank();
  auto createElement = [&](ImplicitLocOpBuilder &body, ValueRange) -> Value {
    SmallVector<Value> indices(rank);
    ArrayRef<int64_t> order = pack.getOuterDimsPerm();
    for (int64_t outer : llvm::seq(rank))
      indices[order.empty() ? outer : order[outer]] =
          linalg::IndexOp::create(body, outer);
    Value isInside = arith::ConstantOp::create(body, body.getBoolAttr(true));
    for (auto [inner, dim, tile] :
         llvm::enumerate(pack.getInnerDimsPos(), pack.getMixedTiles())) {
      Value start = arith::MulIOp::create(
          body, indices[dim],
          getValueOrCreateConstantIndexOp(body, body.getLoc(), tile));
      indices[dim] = arith::AddIOp::create(
          body, start, linalg::IndexOp::create(body, rank + inner));
      Value size = tensor::DimOp::create(body, pack.getSource(), dim);
      isInside = arith::AndIOp::create(
          body, isInside,
          arith::CmpIOp::create(body, arith::CmpIPredicate::ult, indices[dim],
                                size));
    }
    auto read = [&](OpBuilder &nested, Location loc) {
      Value element =
          tensor::ExtractOp::create(nested, loc, pack.getSource(), indices);
      scf::YieldOp::create(nested, loc, element);
    };
    auto pad = [&](OpBuilder &nested, Location loc) {
      scf::YieldOp::create(nested, loc, pack.getPaddingValue());
    };
    if (!pack.getPaddingValue())
      return tensor::ExtractOp::create(body, pack.getSource(), indices);
    return scf::IfOp::create(body, isInside, read, pad).getResult(0);
  };
  return createGeneric(builder, {}, pack.getDest(), createElement);
}

/// Whether `op` gives the bits of a tensor another type, as TOSA's lowering
/// does to drop a sign.
static bool reinterpretsElements(Operation *op) {
  if (!isa<tensor::BitcastOp, UnrealizedConversionCastOp>(op) ||
      op->getNumOperands() != 1 || op->getNumResults() != 1)
    return false;
  auto from = dyn_cast<RankedTensorType>(op->getOperand(0).getType());
  auto to = dyn_cast<RankedTensorType>(op->getResult(0).getType());
  return from && to && from.getShape() == to.getShape() &&
         from.getElementType().isIntOrFloat() &&
         to.getElementType().isIntOrFloat() &&
         from.getElementTypeBitWidth() == to.getElementTypeBitWidth();
}

static Value createReinterpretation(Operation *op) {
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  Value input = op->getOperand(0);
  Type element = getElementTypeOrSelf(op->getResult(0));
  auto createElement = [&](ImplicitLocOpBuilder &body, ValueRange elements) {
    // Only integers have signs, which only these casts can add or drop.
    auto convert = [&](Value value, Type type) -> Value {
      if (value.getType() == type)
        return value;
      if (isa<FloatType>(value.getType()) || isa<FloatType>(type))
        return arith::BitcastOp::create(body, type, value);
      return UnrealizedConversionCastOp::create(body, type, value).getResult(0);
    };
    Type bits = body.getIntegerType(element.getIntOrFloatBitWidth());
    return convert(convert(elements.front(), bits), element);
  };
  Value empty = tensor::EmptyOp::create(
      builder, tensor::getMixedSizes(builder, op->getLoc(), input), element);
  return createGeneric(builder, input, empty, createElement);
}

static LogicalResult decompose(RewriterBase &rewriter, Operation *op) {
  rewriter.setInsertionPoint(op);
  if (auto pack = dyn_cast<linalg::PackOp>(op)) {
    if (pack.getInnerTiles().empty())
      return linalg::lowerPack(rewriter, pack,
                               /*lowerPadLikeWithInsertSlice=*/false);
    rewriter.replaceOp(pack, createDynamicPack(pack));
    return success();
  }
  if (auto unpack = dyn_cast<linalg::UnPackOp>(op))
    return linalg::lowerUnPack(rewriter, unpack,
                               /*lowerUnpadLikeWithExtractSlice=*/false);

  auto softmax = cast<linalg::SoftmaxOp>(op);
  if (!isa<FloatType>(softmax.getInputOperandType().getElementType()))
    return failure();
  if (softmax.hasPureBufferSemantics())
    softmax = moveToTensors(rewriter, softmax);
  if (!softmax.hasPureTensorSemantics() || softmax->getNumResults() != 1)
    return failure();
  std::optional<SmallVector<Value>> results =
      softmax.decomposeOperation(rewriter);
  if (!results)
    return failure();
  rewriter.replaceOp(softmax, *results);
  return success();
}

/// Upstream makes an operand the destination of the new op. That would keep its
/// producer from being fused, and overwrite the arguments of a function.
static void giveOwnDestinations(RewriterBase &rewriter, linalg::GenericOp op) {
  rewriter.setInsertionPoint(op);
  for (OpOperand &init : op.getDpsInitsMutable()) {
    if (!llvm::is_contained(op.getInputs(), init.get()))
      continue;
    auto type = cast<RankedTensorType>(init.get().getType());
    init.set(tensor::EmptyOp::create(
        rewriter, op.getLoc(),
        tensor::getMixedSizes(rewriter, op.getLoc(), init.get()),
        type.getElementType(), type.getEncoding()));
  }
}

/// Upstream would select each element, and so take both tensors to have the
/// first one's sizes.
static void branchOnWholeTensors(arith::SelectOp select) {
  auto type = dyn_cast<RankedTensorType>(select.getType());
  if (!type || type.hasStaticShape() ||
      isa<ShapedType>(select.getCondition().getType()))
    return;
  IRRewriter rewriter(select);
  auto yield = [](Value value) {
    return [value](OpBuilder &builder, Location loc) {
      scf::YieldOp::create(builder, loc, value);
    };
  };
  rewriter.replaceOpWithNewOp<scf::IfOp>(select, select.getCondition(),
                                         yield(select.getTrueValue()),
                                         yield(select.getFalseValue()));
}

static void convertElementwiseOps(ModuleOp module) {
  module.walk(branchOnWholeTensors);
  struct Collector : RewriterBase::Listener {
    void notifyOperationInserted(Operation *op,
                                 OpBuilder::InsertPoint) override {
      if (auto generic = dyn_cast<linalg::GenericOp>(op))
        created.push_back(generic);
    }
    SmallVector<linalg::GenericOp> created;
  } collector;

  RewritePatternSet patterns(module.getContext());
  linalg::populateElementwiseToLinalgConversionPatterns(patterns);
  walkAndApplyPatterns(module, std::move(patterns), &collector);
  IRRewriter rewriter(module.getContext());
  for (linalg::GenericOp op : collector.created)
    giveOwnDestinations(rewriter, op);
}

namespace {
struct DecomposeOpsPass : tpal::impl::DecomposeOpsPassBase<DecomposeOpsPass> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    getOperation().walk([&](Operation *op) {
      if (reinterpretsElements(op))
        return rewriter.replaceOp(op, createReinterpretation(op));
      if (!isa<linalg::SoftmaxOp, linalg::PackOp, linalg::UnPackOp>(op))
        return;
      Location loc = op->getLoc();
      OperationName name = op->getName();
      if (succeeded(decompose(rewriter, op)))
        return;
      emitError(loc) << "'" << name
                     << "' op cannot be lowered in this form; write it with "
                        "'linalg.generic'";
      signalPassFailure();
    });
    if (usesTensors(getOperation()))
      convertElementwiseOps(getOperation());
  }
};
} // namespace
