//===- OverlapTest.h - Whether outputs overlap ------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_TRANSFORMS_SAFETY_OVERLAPTEST_H
#define TPAL_TRANSFORMS_SAFETY_OVERLAPTEST_H

#include "TPAL/Analysis/DistinctBuffers.h"
#include "mlir/IR/Builders.h"

namespace mlir::tpal {

/// Builds, ahead of an op, the test of whether its outputs overlap anything.
class OverlapTest {
public:
  OverlapTest(Operation *op, DistinctBuffers &buffers)
      : builder(op->getLoc(), op), buffers(buffers) {}

  void addOutput(Value output);

  /// `mayBeSame` if each iteration uses the same indices in both, and no other
  /// iteration uses those.
  void addPair(Value output, Value other, bool mayBeSame);

  /// Null if they cannot.
  Value get() const { return result; }

private:
  void add(Value overlaps);

  ImplicitLocOpBuilder builder;
  DistinctBuffers &buffers;
  Value result;
};

} // namespace mlir::tpal

#endif // TPAL_TRANSFORMS_SAFETY_OVERLAPTEST_H
