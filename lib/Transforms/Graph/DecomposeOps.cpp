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

static LogicalResult decompose(RewriterBase &rewriter, Operation *op) {
  rewriter.setInsertionPoint(op);
  if (auto pack = dyn_cast<linalg::PackOp>(op))
    return linalg::lowerPack(rewriter, pack,
                             /*lowerPadLikeWithInsertSlice=*/false);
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

static void convertElementwiseOps(ModuleOp module) {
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
      if (!isa<linalg::SoftmaxOp, linalg::PackOp, linalg::UnPackOp>(op))
        return;
      Location loc = op->getLoc();
      OperationName name = op->getName();
      if (succeeded(decompose(rewriter, op)))
        return;
      emitError(loc) << "cannot lower this form of '" << name << "'";
      signalPassFailure();
    });
    if (usesTensors(getOperation()))
      convertElementwiseOps(getOperation());
  }
};
} // namespace
