//===- GroupAccesses.cpp - The accesses of independent loops --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Conversion/TPALToLLVM/Passes.h"
#include "TPAL/Dialect/Transforms/LoopHints.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "llvm/ADT/SetVector.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_GROUPACCESSESPASS
#include "TPAL/Conversion/TPALToLLVM/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;

/// Returns the blocks of the loop that `backEdge` closes.
static SetVector<Block *> getLoopBlocks(LLVM::BrOp backEdge) {
  SetVector<Block *> blocks;
  blocks.insert(backEdge.getDest());
  blocks.insert(backEdge->getBlock());
  for (unsigned next = 1; next < blocks.size(); ++next)
    blocks.insert_range(blocks[next]->getPredecessors());
  return blocks;
}

namespace {
struct GroupAccessesPass
    : tpal::impl::GroupAccessesPassBase<GroupAccessesPass> {
  void runOnOperation() override {
    getOperation()->walk([](LLVM::BrOp branch) {
      LLVM::LoopAnnotationAttr annotation = branch.getLoopAnnotationAttr();
      Attribute group =
          annotation ? tpal::getDeclaredGroup(annotation) : nullptr;
      if (!group)
        return;
      auto groups = ArrayAttr::get(branch.getContext(), group);
      for (Block *block : getLoopBlocks(branch))
        for (auto access : block->getOps<LLVM::AccessGroupOpInterface>())
          if (isa<LLVM::LoadOp, LLVM::StoreOp>(access))
            access.setAccessGroups(groups);
    });
  }
};
} // namespace
