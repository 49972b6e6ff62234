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

/// Whether the result fits for all operands between these bounds. Each kind of
/// arithmetic takes its extremes at them.
static bool alwaysFits(Arithmetic kind, ArrayRef<APInt> lefts,
                       ArrayRef<APInt> rights) {
  auto compute = kind == Arithmetic::Add   ? &APInt::sadd_ov
                 : kind == Arithmetic::Sub ? &APInt::ssub_ov
                                           : &APInt::smul_ov;
  bool overflows = false;
  for (const APInt &left : lefts)
    for (const APInt &right : rights)
      if (!overflows)
        (void)(left.*compute)(right, overflows);
  return !overflows;
}

OpFoldResult FitsOp::fold(FoldAdaptor adaptor) {
  APInt left, right;
  if (!matchPattern(adaptor.getLhs(), m_ConstantInt(&left)) ||
      !matchPattern(adaptor.getRhs(), m_ConstantInt(&right)))
    return {};
  return BoolAttr::get(getContext(), alwaysFits(getKind(), left, right));
}

void FitsOp::inferResultRanges(ArrayRef<ConstantIntRanges> operands,
                               SetIntRangeFn setResultRange) {
  bool fits = alwaysFits(getKind(), {operands[0].smin(), operands[0].smax()},
                         {operands[1].smin(), operands[1].smax()});
  setResultRange(getResult(),
                 ConstantIntRanges::fromUnsigned(APInt(1, fits), APInt(1, 1)));
}

bool FitsOp::describes(Operation *op) {
  bool isKind = getKind() == Arithmetic::Add   ? isa<arith::AddIOp>(op)
                : getKind() == Arithmetic::Sub ? isa<arith::SubIOp>(op)
                                               : isa<arith::MulIOp>(op);
  return isKind &&
         (llvm::equal(op->getOperands(), getOperands()) ||
          (getKind() != Arithmetic::Sub &&
           llvm::equal(llvm::reverse(op->getOperands()), getOperands())));
}

LogicalResult OverlapOp::verify() {
  if (!getUnlessSame() || (getSecond() && getSecond().getType().getRank() ==
                                              getFirst().getType().getRank()))
    return success();
  return emitOpError("needs two memrefs of one rank for 'unless_same'");
}
