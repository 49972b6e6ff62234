//===- OverlapTest.cpp - Whether outputs overlap --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Transforms/Safety/OverlapTest.h"

#include "TPAL/Analysis/Effects.h"
#include "TPAL/Dialect/IR/TPALOps.h"

using namespace mlir;
using namespace mlir::tpal;

static bool isStrided(Value value) {
  auto type = dyn_cast<MemRefType>(value.getType());
  return type && type.isStrided();
}

void OverlapTest::addOutput(Value output) {
  if (isStrided(output) && !hasDistinctElements(output))
    add(OverlapOp::create(builder, output, /*second=*/nullptr));
}

void OverlapTest::addPair(Value output, Value other, bool mayBeSame) {
  if (isStrided(output) && isStrided(other) &&
      !(mayBeSame && output == other) && !buffers.areDistinct(output, other))
    add(OverlapOp::create(builder, output, other, mayBeSame));
}

void OverlapTest::add(Value overlaps) {
  result = result ? arith::OrIOp::create(builder, result, overlaps) : overlaps;
}
