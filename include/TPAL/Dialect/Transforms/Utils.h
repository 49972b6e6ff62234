//===- Utils.h - Pieces shared by the passes --------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_DIALECT_TRANSFORMS_UTILS_H
#define TPAL_DIALECT_TRANSFORMS_UTILS_H

#include "TPAL/Dialect/Analysis/Effort.h"
#include "TPAL/Dialect/IR/TPALOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace mlir::tpal {

/// Builds unsigned `index` arithmetic, folding what is constant.
class IndexBuilder {
public:
  IndexBuilder(OpBuilder &builder, Location loc) : builder(builder), loc(loc) {}

  Value constant(uint64_t value);
  Value add(Value lhs, Value rhs);
  Value sub(Value lhs, Value rhs);
  Value mul(Value lhs, Value rhs);
  /// A space of more iterations than an index holds can end only by a failure,
  /// long before the last of those. It must not wrap round to a small one.
  Value saturatingMul(Value lhs, Value rhs);
  Value div(Value lhs, Value rhs);
  Value rem(Value lhs, Value rhs);
  Value ceilDiv(Value lhs, Value rhs);
  Value min(Value lhs, Value rhs);
  Value max(Value lhs, Value rhs);
  Value less(Value lhs, Value rhs);

  /// Returns the number of iterations of `range`. Exact for any bounds, even
  /// those more than 2^63 apart.
  Value tripCount(const LoopRange &range);

  /// Returns about the trip count, more cheaply; anything if `range` is empty.
  Value roughTripCount(const LoopRange &range);

  /// Returns the induction variable of `range` at the iteration `number`.
  Value inductionValue(const LoopRange &range, Value number);
  /// Returns the value of `effort`, or `limit` if that is less.
  Value effort(const Effort &effort, uint64_t limit);

  /// Widens an unsigned integer.
  Value toIndex(Value value);

private:
  Value positiveStep(const LoopRange &range);

  OpBuilder &builder;
  Location loc;
};

Value createBool(OpBuilder &builder, Location loc, bool value);

/// Runs `usual` if `test` holds, and else `fallback`. The two are neighbours
/// with the same types of results, and the users of both get those of either.
void chooseBetween(Value test, Operation *usual, Operation *fallback);

/// Builds an LLVM struct of the result, and of whether it has overflowed.
Value createWithOverflow(ImplicitLocOpBuilder &builder, Arithmetic kind,
                         Value lhs, Value rhs);

/// Whether `function` is a handler, or is called by one: nothing else can be
/// given a join record, and so it is never called from outside a task.
bool takesJoinRecord(FunctionOpInterface function);

/// Whether values of these types stay valid when the frame that made them has
/// returned. An unranked memref points to a descriptor in that frame.
inline bool canLeaveTask(TypeRange types) {
  return llvm::none_of(types, llvm::IsaPred<UnrankedMemRefType>);
}

/// Moves the ops of `body` to the insertion point, and erases it. Returns what
/// it yielded.
SmallVector<Value> inlineBody(OpBuilder &builder, Block &body,
                              ValueRange arguments = {});

/// As `inlineBody`, but copies the ops.
SmallVector<Value> cloneBody(OpBuilder &builder, Block &body,
                             ValueRange arguments = {}, IRMapping mapping = {});

using ValuesBuilder = function_ref<SmallVector<Value>()>;

/// Builds an `scf.if` that yields what the callbacks return, or only one branch
/// if the condition is a constant. They build with `builder` too.
SmallVector<Value> createIf(OpBuilder &builder, Location loc, Value condition,
                            ValuesBuilder createThen, ValuesBuilder createElse);

/// The same for an `scf.for`, whose callback gets the induction variable and
/// the values that are carried.
scf::ForOp
createFor(OpBuilder &builder, Location loc, Value lower, Value upper,
          Value step, ValueRange inits,
          function_ref<SmallVector<Value>(Value, ValueRange)> createBody);

/// The same for a `memref.alloca_scope`.
SmallVector<Value> createAllocaScope(OpBuilder &builder, Location loc,
                                     ValuesBuilder createBody);

/// The same for a `tpal.par`, on which no remark is made.
ParOp createPar(OpBuilder &builder, Location loc, ValuesBuilder createFirst,
                ValuesBuilder createSecond);

/// Marks a `tpal.par` that the user did not write.
constexpr StringLiteral kGeneratedAttrName = "tpal.generated";

/// Replaces `call` with a copy of the one block of `callee`, whose locations
/// keep its frame.
void inlineCall(func::CallOp call, func::FuncOp callee);

/// Inlines the small functions that `nest` calls. Returns how many.
unsigned inlineHelpers(Operation *nest, SymbolTableCollection &symbols);

/// Replaces `op` with its regions, in order, and its results with all that they
/// yield.
void replaceWithRegions(Operation *op, ValueRange arguments = {});

/// Replaces `op`, whose result is an integer, with zero.
void replaceWithZero(Operation *op);

/// Whether `root` or an op within it matches.
bool contains(Operation *root, function_ref<bool(Operation *)> matches);

/// Whether `op` takes stack space that lasts until its scope ends.
bool allocatesOnStack(Operation *op);

/// Whether any op within `block` does.
bool holdsStackAllocation(Block &block);

/// As `inlineBody`, for a branch of a `tpal.par`, whose allocas end with it.
SmallVector<Value> inlineBranch(OpBuilder &builder, Block &branch);

/// Replaces `par` with its branches, in order.
void serializePar(ParOp par);

/// Returns the latest op of `block`, looking into `scf.if`, before which a
/// statement runs ahead of all the ops that match, and once at most. Returns
/// null if none matches.
Operation *findLatestDominator(Block &block,
                               function_ref<bool(Operation *)> matches);

inline void inlineCombiner(JtpptOp op) {
  replaceWithRegions(op, op.getOperands());
}

/// Replaces `loop` with `scf.while` loops, which ask `createEnd` for the end
/// before each iteration. Returns the number of the running iteration, which is
/// an argument of the block that now holds the body.
BlockArgument expandLoop(LoopOp loop,
                         function_ref<Value(OpBuilder &)> createEnd);

} // namespace mlir::tpal

#endif // TPAL_DIALECT_TRANSFORMS_UTILS_H
