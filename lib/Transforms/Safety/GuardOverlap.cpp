//===- GuardOverlap.cpp - Linalg ops whose memrefs overlap ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   linalg.copy ins(%x) outs(%y)
//
// becomes
//
//   scf.if (tpal.overlap %y, %x unless_same) {
//     scf.for %i { %y[%i] = %x[%i] }
//   } else {
//     linalg.copy ins(%x) outs(%y)
//   }
//
// so that later passes may reorder the op's iterations.
//
//===----------------------------------------------------------------------===//

#include "TPAL/Transforms/Safety/Passes.h"

#include "TPAL/Analysis/DistinctBuffers.h"
#include "TPAL/Analysis/Effects.h"
#include "TPAL/Dialect/IR/TPALOps.h"
#include "TPAL/Dialect/Transforms/LoopHints.h"
#include "TPAL/Transforms/Safety/CheckBuilder.h"
#include "TPAL/Transforms/Safety/OverlapTest.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Transforms/RegionUtils.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_GUARDOVERLAPPASS
#include "TPAL/Transforms/Safety/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;
using namespace mlir::tpal;

static Value createTest(linalg::LinalgOp op, DistinctBuffers &buffers) {
  SetVector<Value> captures;
  getUsedValuesDefinedAbove(op->getRegions(), captures);
  OverlapTest test(op, buffers);
  for (OpOperand &output : op.getDpsInitsMutable()) {
    test.addOutput(output.get());
    AffineMap map = op.getMatchingIndexingMap(&output);
    for (OpOperand &other :
         op->getOpOperands().take_front(output.getOperandNumber()))
      test.addPair(output.get(), other.get(),
                   map.isPermutation() &&
                       map == op.getMatchingIndexingMap(&other));
    // A body that names the output itself has chosen its iterators for that.
    for (Value capture : captures)
      if (getViewedBuffer(capture) != getViewedBuffer(output.get()))
        test.addPair(output.get(), capture, /*mayBeSame=*/false);
  }
  return test.get();
}

static void runInOrderIf(Value overlaps, linalg::LinalgOp op) {
  IRRewriter rewriter(op);
  auto branch = scf::IfOp::create(rewriter, op.getLoc(), overlaps,
                                  /*withElseRegion=*/true);
  rewriter.setInsertionPointToStart(branch.thenBlock());
  // This fails only on tensors.
  (void)linalg::linalgOpToLoops(rewriter, op);
  // Such loops seldom run, and are not worth LLVM's time.
  branch.walk(keepScalar);
  op->moveBefore(branch.elseYield());
}

static void refuseOverlap(linalg::SoftmaxOp op, DistinctBuffers &buffers) {
  OverlapTest test(op, buffers);
  test.addOutput(op.getOutput());
  test.addPair(op.getOutput(), op.getInput(), /*mayBeSame=*/true);
  if (!test.get())
    return;
  CheckBuilder check(op);
  check.require(check.equal(
      test.get(), arith::ConstantOp::create(check, check.getBoolAttr(false))));
  check.describe("overlap") << "needs an output that is its input, or is apart "
                               "from it";
  check.finish();
}

namespace {
struct GuardOverlapPass : tpal::impl::GuardOverlapPassBase<GuardOverlapPass> {
  using Base::Base;
  void runOnOperation() override {
    SmallVector<Operation *> ops;
    getOperation().walk([&](DestinationStyleOpInterface op) {
      if (isa<linalg::LinalgOp, linalg::SoftmaxOp>(*op) &&
          op.hasPureBufferSemantics())
        ops.push_back(op);
    });
    if (ops.empty())
      return markAllAnalysesPreserved();

    // All tests come first, since `buffers` does not know the copied calls.
    DistinctBuffers buffers(getOperation(), wholeProgram);
    SmallVector<std::pair<Value, linalg::LinalgOp>> guarded;
    for (Operation *op : ops) {
      auto structured = dyn_cast<linalg::LinalgOp>(op);
      if (!structured)
        refuseOverlap(cast<linalg::SoftmaxOp>(op), buffers);
      else if (Value overlaps = createTest(structured, buffers))
        guarded.emplace_back(overlaps, structured);
    }
    for (auto [overlaps, op] : guarded)
      runInOrderIf(overlaps, op);
    numGuarded += guarded.size();
  }
};
} // namespace
