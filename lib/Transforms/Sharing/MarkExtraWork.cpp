//===- MarkExtraWork.cpp - Work that one worker would not do --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Dialect/IR/TPALOps.h"
#include "TPAL/Dialect/Transforms/Utils.h"
#include "TPAL/Transforms/Sharing/Passes.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_MARKEXTRAWORKPASS
#include "TPAL/Transforms/Sharing/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;
using namespace mlir::tpal;

static bool impliesStolen(Value condition) {
  if (auto both = condition.getDefiningOp<arith::AndIOp>())
    return llvm::any_of(both->getOperands(), impliesStolen);
  return condition.getDefiningOp<StolenOp>();
}

static SmallVector<Block *> findExtraWork(ModuleOp module) {
  SmallVector<Block *> blocks;
  module.walk([&](Operation *op) {
    if (auto view = dyn_cast<ViewOp>(op))
      blocks.append({&view.getMake().front(), &view.getMerge().front()});
    auto branch = dyn_cast<scf::IfOp>(op);
    if (branch && impliesStolen(branch.getCondition()) &&
        llvm::all_of(llvm::make_pointer_range(branch.getElseRegion().getOps()),
                     isMemoryEffectFree))
      blocks.push_back(branch.thenBlock());
  });
  return blocks;
}

namespace {
struct MarkExtraWorkPass
    : tpal::impl::MarkExtraWorkPassBase<MarkExtraWorkPass> {
  void runOnOperation() override {
    SmallVector<Block *> blocks = findExtraWork(getOperation());
    if (blocks.empty())
      return;
    auto builder = ImplicitLocOpBuilder::atBlockBegin(getOperation().getLoc(),
                                                      getOperation().getBody());
    auto mark =
        func::FuncOp::create(builder, "tpal_simulated_extra_work",
                             builder.getFunctionType(builder.getI32Type(), {}));
    mark.setPrivate();
    auto createMarkBefore = [&](Operation *op, int change) {
      builder.setInsertionPoint(op);
      Value argument =
          arith::ConstantIntOp::create(builder, change, /*width=*/32);
      func::CallOp::create(builder, mark, argument);
    };
    for (Block *block : blocks) {
      createMarkBefore(&block->front(), 1);
      createMarkBefore(block->getTerminator(), -1);
    }
  }
};
} // namespace
