//===- CheckBuilder.h - Building a tpal.check -------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_TRANSFORMS_SAFETY_CHECKBUILDER_H
#define TPAL_TRANSFORMS_SAFETY_CHECKBUILDER_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Builders.h"

namespace mlir::tpal {

/// Collects the conditions and the message of a check on one op. Conditions
/// that are constants fold as they are built.
class CheckBuilder : public ImplicitLocOpBuilder {
public:
  /// Builds before `op`.
  explicit CheckBuilder(Operation *op);

  Value getIndex(int64_t number);
  Value getIndex(OpFoldResult number);
  /// Returns the first `rank` sizes of a tensor or a memref.
  SmallVector<Value> getSizes(Value shaped, int64_t rank);
  SmallVector<Value> getSizes(Value ranked);

  Value compare(arith::CmpIPredicate predicate, Value lhs, Value rhs) {
    return createOrFold<arith::CmpIOp>(predicate, lhs, rhs);
  }
  Value equal(Value lhs, Value rhs) {
    return compare(arith::CmpIPredicate::eq, lhs, rhs);
  }
  Value either(Value lhs, Value rhs) {
    return createOrFold<arith::OrIOp>(lhs, rhs);
  }
  Value add(Value lhs, Value rhs) {
    return createOrFold<arith::AddIOp>(lhs, rhs);
  }
  Value multiply(Value lhs, Value rhs) {
    return createOrFold<arith::MulIOp>(lhs, rhs);
  }

  void require(Value holds);

  /// Starts the message, as "`kind`: 'the op' ". A host tells failures apart by
  /// their kind.
  CheckBuilder &describe(StringRef kind);
  CheckBuilder &operator<<(const Twine &text);
  CheckBuilder &operator<<(Value number);
  /// Writes "[2, 3]".
  CheckBuilder &operator<<(ArrayRef<Value> numbers);

  /// Emits the check unless it always holds, and starts a new one.
  void finish();

private:
  Operation *op;
  Value condition;
  std::string message;
  SmallVector<Value> values;
};

} // namespace mlir::tpal

#endif // TPAL_TRANSFORMS_SAFETY_CHECKBUILDER_H
