//===- Indices.h - Integers as polynomials ----------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_ANALYSIS_INDICES_H
#define TPAL_ANALYSIS_INDICES_H

#include "TPAL/Analysis/Symbols.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::tpal {

/// A chain of calls from the scope. The scope's own function has a null one.
struct CallContext {
  /// Returns what the call passes for `value`, if that is a parameter.
  Value getOperand(Value value) const;

  const CallContext *caller;
  mutable func::CallOp call;
  mutable func::FuncOp callee;
  /// Whether it stands for many calls, as in a recursion. Nothing is then known
  /// of its integers, or of where it is in the memrefs that it is given.
  bool isBlurred;
};

/// Whether `op` is an update, a scan or an atomic that adds its first operand
/// to an integer, which is wide enough to count elements.
bool isCount(Operation *op);

/// Returns the `x < 0` by which `value` wraps a negative `x`, or null. This is
/// how an index counts from the end: `x < 0 ? x + size : x`.
arith::CmpIOp getSignTest(Value value);

/// Gives the signed value of an integer, or 0 or 1 for an `i1`. Arithmetic of
/// 64 bits is taken not to wrap, as none does that finds an element in bounds.
class IndexAnalysis {
public:
  IndexAnalysis(Operation *scope, Symbols &symbols)
      : scope(scope), symbols(symbols) {}

  Polynomial get(OpFoldResult integer, const CallContext *context);
  Polynomial getSize(Value memref, unsigned dim, const CallContext *context);

  /// Returns the symbol that numbers the iterations of a dimension of the
  /// scope.
  Symbol getIterationNumber(unsigned dim);

  /// Returns what the loops and branches around `block` tell.
  const Facts &getFacts(Block *block, const CallContext *context);

  bool isOutside(Value value, const CallContext *context) const {
    return !context &&
           !scope->isAncestor(value.getParentRegion()->getParentOp());
  }

private:
  using Key = std::pair<Value, const CallContext *>;

  Symbol createSymbol(Value value, const CallContext *context);
  Polynomial evaluate(BlockArgument argument, const CallContext *context);
  std::optional<Polynomial> evaluate(OpResult result,
                                     const CallContext *context);
  std::optional<Polynomial> evaluateCast(Operation *cast,
                                         const CallContext *context);
  std::optional<Polynomial> evaluateDivision(Operation *op,
                                             const CallContext *context);
  std::optional<Polynomial> evaluateChoice(Operation *op,
                                           const CallContext *context);
  void addCondition(Facts &facts, Value condition, bool holds,
                    const CallContext *context);

  Operation *scope;
  Symbols &symbols;
  DenseMap<Key, Polynomial> values;
  DenseMap<Key, Symbol> iterationNumbers;
  DenseMap<std::pair<Key, unsigned>, Symbol> sizes;
  /// By dividend, divisor and whether it rounds down.
  std::map<std::tuple<Polynomial, int64_t, bool>, Symbol> quotients;
  std::map<std::pair<Block *, const CallContext *>, Facts> blockFacts;
};

} // namespace mlir::tpal

#endif // TPAL_ANALYSIS_INDICES_H
