//===- Contraction.cpp - Ops that are like a matrix product ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Contraction.h"

#include "TPAL/Analysis/LoopPlan.h"
#include "TPAL/Dialect/Analysis/Effort.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::tpal;
using linalg::LinalgOp;

/// Whether a vector of `type` lies in memory as an array does.
static bool packsLikeArray(Type type) {
  return type.isIndex() || (type.isIntOrFloat() &&
                            llvm::is_contained({8U, 16U, 32U, 64U},
                                               type.getIntOrFloatBitWidth()));
}

/// Whether `op` has a vector form that is cheap, and harmless in idle lanes.
static bool isLanewise(Operation &op) {
  auto isScalar = [](Type type) { return type.isIntOrIndexOrFloat(); };
  return llvm::all_of(op.getOperandTypes(), isScalar) &&
         llvm::all_of(op.getResultTypes(), isScalar) &&
         (isa<arith::ConstantOp>(op) ||
          (OpTrait::hasElementwiseMappableTraits(&op) && isPure(&op) &&
           getOwnCost(&op) <= 1));
}

static bool isVectorizable(LinalgOp op) {
  return llvm::all_of(op.getBlock()->without_terminator(), isLanewise) &&
         llvm::all_of(op->getOperandTypes(), [](Type type) {
           return !isa<VectorType>(type) &&
                  packsLikeArray(getElementTypeOrSelf(type));
         });
}

std::optional<Contraction> Contraction::match(LinalgOp op,
                                              SymbolTableCollection &symbols) {
  if (!op.hasPureBufferSemantics() || op.getNumDpsInits() != 1 ||
      !isVectorizable(op))
    return std::nullopt;
  AffineMap output = op.getMatchingIndexingMap(op.getDpsInitOperand(0));
  if (output.getNumResults() == 0 || !output.isProjectedPermutation())
    return std::nullopt;
  LoopPlan plan(op, symbols);
  if (plan.ordered.empty() || !plan.obstacle.empty())
    return std::nullopt;

  Contraction roles;
  roles.column = output.getDimPosition(output.getNumResults() - 1);
  auto variesWith = [&](unsigned dim) {
    return [&, dim](OpOperand *input) {
      return op.getMatchingIndexingMap(input).isFunctionOfDim(dim);
    };
  };
  roles.columnInputs = llvm::filter_to_vector(op.getDpsInputOperands(),
                                              variesWith(roles.column));
  for (unsigned dim : llvm::seq(op.getNumLoops())) {
    if (!output.isFunctionOfDim(dim))
      roles.reductions.push_back(dim);
    else if (!llvm::is_contained(plan.parallel, dim))
      return std::nullopt;
    else if (llvm::none_of(roles.columnInputs, variesWith(dim)))
      roles.rows.push_back(dim);
    else if (dim != roles.column)
      roles.batches.push_back(dim);
  }
  if (roles.columnInputs.empty() || roles.rows.empty())
    return std::nullopt;
  return roles;
}
