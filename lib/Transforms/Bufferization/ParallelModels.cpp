//===- ParallelModels.cpp - Bufferization of parallel ops -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// What One-Shot Bufferize must know about scf.parallel and tpal.par.
//
//===----------------------------------------------------------------------===//

#include "TPAL/Transforms/Bufferization/Passes.h"

#include "TPAL/Analysis/BufferFlow.h"
#include "TPAL/Dialect/IR/TPALOps.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::bufferization;
using namespace mlir::tpal;

namespace {
/// Without this model, a tensor that is defined above the loop and written in
/// it would become one buffer for all iterations.
struct ParallelOpModel
    : BufferizableOpInterface::ExternalModel<ParallelOpModel, scf::ParallelOp> {
  bool isRepetitiveRegion(Operation *, unsigned) const { return true; }
  bool isParallelRegion(Operation *, unsigned) const { return true; }

  LogicalResult verifyAnalysis(Operation *op, const AnalysisState &) const {
    if (llvm::any_of(op->getResultTypes(), llvm::IsaPred<TensorType>))
      return op->emitOpError("cannot be bufferized: it reduces tensors");
    return success();
  }

  // The analysis asks these of a reduction of tensors before it is refused.
  bool bufferizesToMemoryRead(Operation *, OpOperand &,
                              const AnalysisState &) const {
    return true;
  }
  bool bufferizesToMemoryWrite(Operation *, OpOperand &,
                               const AnalysisState &) const {
    return true;
  }
  AliasingValueList getAliasingValues(Operation *, OpOperand &,
                                      const AnalysisState &) const {
    return {};
  }
  LogicalResult bufferize(Operation *, RewriterBase &,
                          const BufferizationOptions &,
                          BufferizationState &) const {
    return failure();
  }
};

/// The analysis finds neither an order between two branches nor that they
/// exclude each other, so a write in one conflicts with a read in any other.
/// The regions are not declared parallel, which would also copy a tensor that
/// only one branch uses.
struct ParOpModel : BufferizableOpInterface::ExternalModel<ParOpModel, ParOp> {
  AliasingOpOperandList getAliasingOpOperands(Operation *, Value result,
                                              const AnalysisState &) const {
    return {
        {&getYieldOperand(cast<OpResult>(result)), BufferRelation::Equivalent}};
  }

  FailureOr<BufferLikeType> getBufferType(Operation *, Value result,
                                          const BufferizationOptions &options,
                                          const BufferizationState &state,
                                          SmallVector<Value> &stack) const {
    Value yielded = getYieldOperand(cast<OpResult>(result)).get();
    if (auto type = dyn_cast<BufferLikeType>(yielded.getType()))
      return type;
    return bufferization::getBufferType(yielded, options, state, stack);
  }

  /// The yields have been bufferized by now.
  LogicalResult bufferize(Operation *op, RewriterBase &rewriter,
                          const BufferizationOptions &,
                          BufferizationState &) const {
    rewriter.setInsertionPointAfter(op);
    for (OpResult result : op->getResults()) {
      Type type = result.getType();
      if (!isa<TensorType>(type))
        continue;
      rewriter.modifyOpInPlace(
          op, [&] { result.setType(getYieldOperand(result).get().getType()); });
      auto tensor = ToTensorOp::create(rewriter, op->getLoc(), type, result);
      rewriter.replaceAllUsesExcept(result, tensor, tensor);
    }
    return success();
  }
};

struct YieldOpModel
    : BufferizableOpInterface::ExternalModel<YieldOpModel, YieldOp> {
  bool bufferizesToMemoryRead(Operation *, OpOperand &,
                              const AnalysisState &) const {
    return true;
  }
  bool bufferizesToMemoryWrite(Operation *, OpOperand &,
                               const AnalysisState &) const {
    return false;
  }
  bool mustBufferizeInPlace(Operation *, OpOperand &,
                            const AnalysisState &) const {
    return true;
  }
  AliasingValueList getAliasingValues(Operation *, OpOperand &operand,
                                      const AnalysisState &) const {
    if (OpResult result = getParResult(operand))
      return {{result, BufferRelation::Equivalent}};
    return {};
  }

  LogicalResult bufferize(Operation *op, RewriterBase &rewriter,
                          const BufferizationOptions &options,
                          BufferizationState &state) const {
    if (!isa<ParOp>(op->getParentOp()))
      return op->emitOpError("can yield tensors only from a 'tpal.par'");
    for (OpOperand &operand : op->getOpOperands()) {
      if (!isa<TensorType>(operand.get().getType()))
        continue;
      FailureOr<Value> buffer =
          getBuffer(rewriter, operand.get(), options, state);
      if (failed(buffer))
        return failure();
      rewriter.modifyOpInPlace(op, [&] { operand.set(*buffer); });
    }
    return success();
  }
};
} // namespace

void tpal::registerBufferizationModels(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, scf::SCFDialect *) {
    scf::ParallelOp::attachInterface<ParallelOpModel>(*context);
  });
  registry.addExtension(+[](MLIRContext *context, TPALDialect *) {
    ParOp::attachInterface<ParOpModel>(*context);
    YieldOp::attachInterface<YieldOpModel>(*context);
  });
}
