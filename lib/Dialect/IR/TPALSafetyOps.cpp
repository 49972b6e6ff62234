//===- TPALSafetyOps.cpp - Checks and pools -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Dialect/IR/TPALOps.h"

#include "mlir/IR/Matchers.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"

using namespace mlir;
using namespace mlir::tpal;

LogicalResult CheckOp::verify() {
  size_t numPlaces = getMessage().count("{}");
  if (numPlaces == getValues().size())
    return success();
  return emitOpError("has ") << getValues().size() << " values, but "
                             << numPlaces << " places for them in its message";
}

LogicalResult CheckOp::canonicalize(CheckOp check, PatternRewriter &rewriter) {
  if (matchPattern(check.getCondition(), m_One())) {
    rewriter.eraseOp(check);
    return success();
  }
  if (!matchPattern(check.getCondition(), m_Zero()))
    return failure();
  // Once the sizes are constants, the op that this guards would not verify.
  for (Operation *op = check->getNextNode(); op; op = op->getNextNode()) {
    if (isa<DestinationStyleOpInterface>(op) && op->use_empty()) {
      rewriter.eraseOp(op);
      return success();
    }
  }
  return failure();
}

LogicalResult OverlapOp::verify() {
  if (!getUnlessSame() || (getSecond() && getSecond().getType().getRank() ==
                                              getFirst().getType().getRank()))
    return success();
  return emitOpError("needs two memrefs of one rank for 'unless_same'");
}
