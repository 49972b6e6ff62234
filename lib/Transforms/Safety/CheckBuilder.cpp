//===- CheckBuilder.cpp - Building a tpal.check ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Transforms/Safety/CheckBuilder.h"

#include "TPAL/Dialect/IR/TPALOps.h"
#include "TPAL/Transforms/Utils.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::tpal;

CheckBuilder::CheckBuilder(Operation *op)
    : ImplicitLocOpBuilder(op->getLoc(), op), op(op) {}

Value CheckBuilder::getIndex(int64_t number) {
  return arith::ConstantIndexOp::create(*this, number);
}

Value CheckBuilder::getIndex(OpFoldResult number) {
  return getValueOrCreateConstantIndexOp(*this, getLoc(), number);
}

SmallVector<Value> CheckBuilder::getSizes(Value shaped, int64_t rank) {
  return llvm::map_to_vector(llvm::seq(rank), [&](int64_t dim) {
    return linalg::createOrFoldDimOp(*this, getLoc(), shaped, dim);
  });
}

SmallVector<Value> CheckBuilder::getSizes(Value ranked) {
  return getSizes(ranked, cast<ShapedType>(ranked.getType()).getRank());
}

void CheckBuilder::require(Value holds) {
  condition = condition ? createOrFold<arith::AndIOp>(condition, holds) : holds;
}

CheckBuilder &CheckBuilder::describe(StringRef kind) {
  return *this << kind + ": '" + getWrittenName(op) + "' ";
}

CheckBuilder &CheckBuilder::operator<<(const Twine &text) {
  message += text.str();
  return *this;
}

CheckBuilder &CheckBuilder::operator<<(Value number) {
  if (std::optional<int64_t> known = getConstantIntValue(number))
    return *this << Twine(*known);
  values.push_back(number);
  return *this << "{}";
}

CheckBuilder &CheckBuilder::operator<<(ArrayRef<Value> numbers) {
  *this << "[";
  llvm::interleave(
      numbers, [&](Value number) { *this << number; }, [&] { *this << ", "; });
  return *this << "]";
}

void CheckBuilder::finish() {
  if (condition && !matchPattern(condition, m_One()))
    CheckOp::create(*this, condition, message, values);
  condition = nullptr;
  message.clear();
  values.clear();
}
