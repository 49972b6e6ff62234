//===- SharedWrites.cpp - Races that the analysis misses ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// One-Shot Analysis looks for a write that spoils a read, and sees none in
//
//   %scratch = tensor.empty()
//   tpal.par { call @fill_and_sum(%scratch) }, { call @fill_and_sum(%scratch) }
//
// since the callee reads only what it wrote itself. The same goes for such a
// call in a parallel loop.
//
//===----------------------------------------------------------------------===//

#include "TPAL/Transforms/Workarounds/SharedWrites.h"

#include "TPAL/Dialect/IR/TPALOps.h"

using namespace mlir;
using namespace mlir::bufferization;
using namespace mlir::tpal;

static bool writesInPlace(OpOperand &use, const AnalysisState &analysis) {
  return analysis.bufferizesToMemoryWrite(use) && analysis.isInPlace(use);
}

static bool isUsedBySibling(Value tensor, Region &branch,
                            const OneShotAnalysisState &analysis) {
  bool used = false;
  analysis.applyOnAliases(tensor, [&](Value alias) {
    for (OpOperand &use : alias.getUses())
      used |= branch.getParentOp()->isProperAncestor(use.getOwner()) &&
              !branch.findAncestorOpInRegion(*use.getOwner()) &&
              (analysis.bufferizesToMemoryRead(use) ||
               writesInPlace(use, analysis));
  });
  return used;
}

/// Whether a region between `write` and the `origin` of its tensor runs at the
/// same time as another that uses the buffer.
static bool isShared(OpOperand &write, Value origin,
                     const OneShotAnalysisState &analysis) {
  for (Region *region = write.getOwner()->getParentRegion();
       !region->isAncestor(origin.getParentRegion());
       region = region->getParentRegion()) {
    Operation *parent = region->getParentOp();
    auto model = dyn_cast<BufferizableOpInterface>(parent);
    if (isa<ParOp>(parent)
            ? isUsedBySibling(write.get(), *region, analysis)
            : model && model.isParallelRegion(region->getRegionNumber()))
      return true;
  }
  return false;
}

SmallVector<SharedWrite>
tpal::findSharedWrites(Operation *root, const OneShotAnalysisState &analysis) {
  // Only the first write in a region needs a buffer; later ones inherit it.
  auto isWritten = [&](Value value) {
    return analysis.bufferizesToMemoryWrite(value);
  };
  TraversalConfig config;
  config.followInPlaceOnly = true;

  SmallVector<SharedWrite> writes;
  root->walk([&](BufferizableOpInterface op) {
    for (OpOperand &operand : op->getOpOperands()) {
      if (!isa<RankedTensorType>(operand.get().getType()) ||
          !writesInPlace(operand, analysis) ||
          op.mustBufferizeInPlace(operand, analysis))
        continue;
      if (llvm::any_of(analysis.findValueInReverseUseDefChain(
                           &operand, isWritten, config),
                       [&](Value origin) {
                         return isShared(operand, origin, analysis);
                       }))
        writes.push_back({&operand, !analysis.canOmitTensorCopy(operand)});
    }
  });
  return writes;
}
