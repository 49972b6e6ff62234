//===- StructureControlFlow.cpp - Loops that can be bufferized ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Bufferization and deallocation understand neither loops of branches nor a
// reduction of tensors. So branches are lifted to scf, and
//
//   scf.parallel (%i) = ... init (%t) { scf.reduce(%x) { combine(%a, %b) } }
//
// becomes
//
//   scf.for %i = ... iter_args(%a = %t) { scf.yield combine(%a, %x) }
//
//===----------------------------------------------------------------------===//

#include "TPAL/Transforms/Bufferization/Passes.h"

#include "TPAL/Dialect/IR/TPALOps.h"
#include "TPAL/Transforms/Utils.h"
#include "TPAL/Transforms/Workarounds/Passes.h"
#include "mlir/Conversion/ControlFlowToSCF/ControlFlowToSCF.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Pass/PassManager.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_STRUCTURECONTROLFLOWPASS
#include "TPAL/Transforms/Bufferization/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;
using namespace mlir::tpal;

static void serialize(scf::ParallelOp loop) {
  auto buildBody = [&](OpBuilder &builder, Location, ValueRange indices,
                       ValueRange partials) {
    IRMapping mapping;
    mapping.map(loop.getInductionVars(), indices);
    auto cloneBlock = [&](Block &block) {
      for (Operation &op : block.without_terminator())
        builder.clone(op, mapping);
    };
    cloneBlock(*loop.getBody());

    auto reduce = cast<scf::ReduceOp>(loop.getBody()->getTerminator());
    scf::ValueVector results;
    for (auto [combiner, partial, value] : llvm::zip_equal(
             reduce.getReductions(), partials, reduce.getOperands())) {
      mapping.map(combiner.getArgument(0), partial);
      mapping.map(combiner.getArgument(1), mapping.lookupOrDefault(value));
      cloneBlock(combiner.front());
      results.push_back(
          mapping.lookupOrDefault(combiner.front().back().getOperand(0)));
    }
    return results;
  };
  IRRewriter rewriter(loop);
  scf::LoopNest nest = scf::buildLoopNest(
      rewriter, loop.getLoc(), loop.getLowerBound(), loop.getUpperBound(),
      loop.getStep(), loop.getInitVals(), buildBody);
  rewriter.replaceOp(loop, nest.results);
}

/// Lifting fills unused paths with poison, which cannot be bufferized.
static void replaceByEmptyTensor(ub::PoisonOp poison) {
  auto type = dyn_cast<RankedTensorType>(poison.getType());
  if (!type)
    return;
  IRRewriter rewriter(poison);
  SmallVector<Value> sizes(
      type.getNumDynamicDims(),
      arith::ConstantIndexOp::create(rewriter, poison.getLoc(), 0));
  rewriter.replaceOpWithNewOp<tensor::EmptyOp>(poison, type, sizes);
}

static bool hasBranches(func::FuncOp function) {
  return function
      .walk([](BranchOpInterface) { return WalkResult::interrupt(); })
      .wasInterrupted();
}

/// A recursion's base case can be peeled only from an scf.if.
static bool holdsPar(func::FuncOp function) {
  return function.walk([](ParOp) { return WalkResult::interrupt(); })
      .wasInterrupted();
}

namespace {
struct StructureControlFlowPass
    : tpal::impl::StructureControlFlowPassBase<StructureControlFlowPass> {
  void runOnOperation() override {
    OpPassManager lift(func::FuncOp::getOperationName());
    // Lifting refuses unreachable blocks, and leaves many unused results.
    lift.addPass(createCanonicalizePass());
    lift.addPass(createLiftControlFlowToSCFPass());
    lift.addPass(createCanonicalizePass());

    for (auto function : getOperation().getOps<func::FuncOp>()) {
      bool hasTensors = usesTensors(function);
      if ((hasTensors || holdsPar(function)) && hasBranches(function) &&
          failed(runPipeline(lift, function)))
        return signalPassFailure();
      if (!hasTensors)
        continue;
      function.walk(replaceByEmptyTensor);
      function.walk([](scf::ParallelOp loop) {
        if (llvm::none_of(loop.getResultTypes(), llvm::IsaPred<TensorType>))
          return;
        remarkSerial(loop.getLoc()) << "it reduces tensors";
        serialize(loop);
      });
    }
  }
};
} // namespace
