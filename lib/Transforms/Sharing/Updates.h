//===- Updates.h - Updates and scans, alike ---------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_LIB_TRANSFORMS_SHARING_UPDATES_H
#define TPAL_LIB_TRANSFORMS_SHARING_UPDATES_H

#include "TPAL/Analysis/Footprint.h"
#include "TPAL/Dialect/Analysis/Accumulation.h"
#include "TPAL/Dialect/IR/TPALOps.h"

namespace mlir::tpal {

/// A `tpal.update` or a `tpal.scan`, which have the same operands.
class Update {
public:
  explicit Update(Operation *op) : op(op) {}

  /// Builds one whose combiner is what `combine` builds.
  static Update create(OpBuilder &builder, Location loc, bool isScan,
                       Value value, Value array, ValueRange indices,
                       function_ref<Value(OpBuilder &, Value, Value)> combine);
  static Update create(OpBuilder &builder, Location loc, bool isScan,
                       Value value, Value array, ValueRange indices,
                       const Accumulation &accumulation);

  Operation *getOperation() const { return op; }
  Value getValue() const { return op->getOperand(0); }
  OpOperand &getArray() const { return op->getOpOperand(1); }
  MutableArrayRef<OpOperand> getIndices() const {
    return op->getOpOperands().drop_front(2);
  }
  Region &getCombiner() const { return op->getRegion(0); }

  bool combinesLike(Update other) const;
  bool commutes() const { return match().has_value(); }
  /// Whether a partial result could overflow where the serial one does not.
  bool multipliesFloats() const;
  /// Whether there is an identity, that an element can be compared with.
  bool hasIdentity() const;
  Value createIdentity(OpBuilder &builder) const;
  Value createCombination(OpBuilder &builder, Value lhs, Value rhs) const;
  /// For a `tpal.update` that commutes. It does nothing to one of other than
  /// numbers.
  void replaceWithAtomic();

private:
  std::optional<Accumulation> match() const {
    return Accumulation::matchCombiner(getCombiner().front());
  }
  TypedAttr getDeclaredIdentity() const;

  Operation *op;
};

/// Returns what `step` combines with `accumulator`, negated if it subtracts.
Value createContribution(OpBuilder &builder, Operation *step,
                         Value accumulator);

/// Whether `value` is defined ahead of `op`, or can be moved there.
bool canHoist(Value value, Operation *op);
void hoist(Value value, Operation *op);

/// Inlines the callees of `loop` that hold the ops of the `accesses` that
/// match, as far as it can. Returns the footprint that the loop then has.
std::unique_ptr<Footprint>
inlineAccesses(Operation *loop, SymbolTableCollection &symbols,
               function_ref<bool(const Access &)> matches);

/// Splits a `tpal.par` of more than two branches into two halves, which are ops
/// of the same kind. Returns the outer one.
ParOp makeBinary(ParOp par);

/// Starts the remark on a loop or a `tpal.par` that stays in order.
InFlightDiagnostic remarkSerial(Operation *op);

/// Returns "`a[i]` on line 3", if a front end has named a location after its
/// source text, in backquotes. Otherwise returns nothing.
std::string quoteSource(Location loc);

/// Returns that, or else "the 'name' at line:column".
std::string describe(const Access &access);

} // namespace mlir::tpal

#endif // TPAL_LIB_TRANSFORMS_SHARING_UPDATES_H
