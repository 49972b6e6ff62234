//===- RaggedLoops.cpp - Short loops over sparse rows ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "RaggedLoops.h"

#include "TPAL/Dialect/Analysis/Effort.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

using namespace mlir;
using namespace mlir::tpal;

/// Whether any of `values` is computed from a load within `loop`.
static bool isLoadedIn(ValueRange values, Operation *loop) {
  SetVector<Value> sources(llvm::from_range, values);
  for (unsigned next = 0; next < sources.size(); ++next) {
    Operation *op = sources[next].getDefiningOp();
    if (!op || !loop->isProperAncestor(op))
      continue;
    if (isa<memref::LoadOp>(op))
      return true;
    sources.insert_range(op->getOperands());
  }
  return false;
}

bool tpal::isRaggedGather(Operation *loop) {
  SmallVector<LoopRange> ranges = getLoopRanges(loop);
  auto outer = loop->getParentOfType<LoopLikeOpInterface>();
  Region &body = loop->getRegion(0);
  if (ranges.size() != 1 || !outer ||
      !body.getOps<LoopLikeOpInterface>().empty() ||
      !isLoadedIn({ranges[0].lower, ranges[0].upper}, outer))
    return false;
  return llvm::any_of(body.getOps<memref::LoadOp>(), [&](memref::LoadOp load) {
    return isLoadedIn(load.getIndices(), loop);
  });
}
