//===- ParBranches.cpp - Buffers that branches yield ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The results of a tpal.par are a concatenation, which RegionBranchOpInterface
// cannot express. So upstream's deallocation is shown
//
//   %a, %b = tpal.par -> (A, B) { tpal.yield %x }, { tpal.yield %y }
//
// as
//
//   %a = scf.execute_region -> A { scf.yield %x } {tpal.later_branches = 1}
//   %b = scf.execute_region -> B { scf.yield %y } {tpal.later_branches = 0}
//
// It never lets a region free a buffer from above, so what it does to these is
// also right when they run at the same time.
//
//===----------------------------------------------------------------------===//

#include "ParBranches.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/PatternMatch.h"

using namespace mlir;
using namespace mlir::tpal;

constexpr StringLiteral kLaterBranchesAttrName = "tpal.later_branches";

OpResult tpal::getParResult(OpOperand &use) {
  auto yield = dyn_cast<YieldOp>(use.getOwner());
  auto par = yield ? dyn_cast<ParOp>(yield->getParentOp()) : nullptr;
  if (!par)
    return nullptr;
  unsigned branch = yield->getParentRegion()->getRegionNumber();
  return par.getBranchResults(branch)[use.getOperandNumber()];
}

OpOperand &tpal::getYieldOperand(OpResult result) {
  auto par = cast<ParOp>(result.getOwner());
  unsigned branch = 0, index = result.getResultNumber();
  while (index >= par.getYield(branch).getNumOperands())
    index -= par.getYield(branch++).getNumOperands();
  return par.getYield(branch)->getOpOperand(index);
}

/// Returns another value that is the same as `result` after its op, or null.
static Value findEqualValue(OpResult result) {
  OpOperand &operand = getYieldOperand(result);
  if (operand.get().getParentBlock() != operand.getOwner()->getBlock())
    return operand.get();
  for (OpOperand &earlier : operand.getOwner()->getOpOperands().take_front(
           operand.getOperandNumber()))
    if (earlier.get() == operand.get())
      return getParResult(earlier);
  return nullptr;
}

LogicalResult tpal::dropRedundantBuffers(ParOp par, PatternRewriter &rewriter) {
  for (OpResult result : par.getResults()) {
    if (!isa<BaseMemRefType>(result.getType()))
      continue;
    if (Value equal = findEqualValue(result))
      rewriter.replaceAllUsesWith(result, equal);
    if (!result.use_empty())
      continue;

    OpOperand &operand = getYieldOperand(result);
    Operation *yield = operand.getOwner();
    rewriter.modifyOpInPlace(
        yield, [&] { yield->eraseOperand(operand.getOperandNumber()); });
    SmallVector<Value> kept(par.getResults());
    llvm::erase(kept, result);
    auto smaller =
        ParOp::create(rewriter, par.getLoc(), ValueRange(kept).getTypes(),
                      par.getNumRegions());
    for (auto [from, to] :
         llvm::zip_equal(par.getBranches(), smaller.getBranches()))
      rewriter.inlineRegionBefore(from, to, to.end());
    rewriter.replaceAllUsesWith(kept, smaller.getResults());
    rewriter.eraseOp(par);
    return success();
  }
  return failure();
}

template <typename YieldOpTy>
static void moveBranch(Region &from, Region &to) {
  to.takeBody(from);
  Operation *yield = to.front().getTerminator();
  IRRewriter(yield).replaceOpWithNewOp<YieldOpTy>(yield, yield->getOperands());
}

static void split(ParOp par) {
  IRRewriter rewriter(par);
  SmallVector<Value> results;
  for (unsigned branch : llvm::seq(par.getNumRegions())) {
    auto piece = scf::ExecuteRegionOp::create(
        rewriter, par.getLoc(), par.getYield(branch).getOperandTypes());
    piece->setAttr(kLaterBranchesAttrName,
                   rewriter.getIndexAttr(par.getNumRegions() - branch - 1));
    moveBranch<scf::YieldOp>(par.getRegion(branch), piece.getRegion());
    llvm::append_range(results, piece.getResults());
  }
  rewriter.replaceOp(par, results);
}

static void regroup(ArrayRef<scf::ExecuteRegionOp> pieces) {
  SmallVector<Value> results;
  for (scf::ExecuteRegionOp piece : pieces)
    llvm::append_range(results, piece.getResults());
  IRRewriter rewriter(pieces.back());
  auto par = ParOp::create(rewriter, pieces.back()->getLoc(),
                           ValueRange(results).getTypes(), pieces.size());
  rewriter.replaceAllUsesWith(results, par.getResults());
  for (auto [piece, branch] : llvm::zip_equal(pieces, par.getBranches())) {
    moveBranch<YieldOp>(piece->getRegion(0), branch);
    piece->erase();
  }
}

SerialBranches::SerialBranches(Operation *root) : root(root) {
  root->walk(split);
}

SerialBranches::~SerialBranches() {
  DenseMap<Block *, SmallVector<scf::ExecuteRegionOp>> runs;
  root->walk([&](scf::ExecuteRegionOp piece) {
    auto later = piece->getAttrOfType<IntegerAttr>(kLaterBranchesAttrName);
    if (!later)
      return;
    SmallVector<scf::ExecuteRegionOp> &run = runs[piece->getBlock()];
    run.push_back(piece);
    if (later.getInt() == 0)
      regroup(std::exchange(run, {}));
  });
}
