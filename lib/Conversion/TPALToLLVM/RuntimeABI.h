//===- RuntimeABI.h - The runtime, as IR sees it ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The names, signatures and layouts of tpal/abi.h and tpal/assembly.h.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_LIB_CONVERSION_TPALTOLLVM_RUNTIMEABI_H
#define TPAL_LIB_CONVERSION_TPALTOLLVM_RUNTIMEABI_H

#include "Descriptor.h"
#include "Frame.h"
#include "Sites.h"

namespace mlir::tpal {

enum class RuntimeFunction {
  Run,
  Beat,
  ChooseSplit,
  CountThieves,
  SyncSignals,
  ClosureAlloc,
  Fork,
  Join,
  Try,
  Fail,
  FailWith,
  CheckFailure,
  StackRoom,
  ViewsOverlap,
  ViewOverlapsItself,
  Alloc,
  AllocUntracked,
  Free,
  PoolMark,
  PoolAdd,
  PoolTake,
  PoolKeep,
  PoolRelease,
  AllocContainer,
  AllocPart,
  Hold,
  Release,
  IsHeld,
  LogOpen,
  LogFind,
  LogAdd,
  LogClose,
  RaceIsWatching,
  RaceEnter,
  RaceDimension,
  RaceNext,
  RaceLeave,
  RaceAccess,
  RaceForget,
  AsmRun,
  AsmBeat,
  AsmRollForward,
  AsmJralloc,
  AsmFork,
  AsmReject
};

/// The fields of `tpal_mark`, and the two that follow it in a loop's mark.
enum MarkField : unsigned {
  MarkOlder,
  MarkHandler,
  MarkRecord,
  NumMarkFields = 5,
  LoopNext = NumMarkFields,
  LoopEnd,
  NumLoopFields,
};

/// What a mark holds, after its fixed fields: the operands of its handler.
struct MarkLayout {
  unsigned getFirstOperandField() const {
    return isLoop ? NumLoopFields : NumMarkFields;
  }

  SmallVector<Value> getStored(ValueRange handlerOperands) const {
    SmallVector<Value> stored(handlerOperands);
    if (ownRecord)
      stored.erase(stored.begin() + *ownRecord);
    return stored;
  }

  func::FuncOp handler;
  bool isLoop;
  /// The operand that is not stored, because it is the mark's own join record.
  std::optional<unsigned> ownRecord;
};

/// Builds the pieces that connect a module to the runtime.
class RuntimeABI {
public:
  explicit RuntimeABI(ModuleOp module);

  SymbolTable &getSymbols() { return symbols; }
  Type getPointerType() const { return pointerType; }
  const LLVMTypeConverter &getConverter() const { return converter; }
  Type convertType(Type type) const { return converter.convertType(type); }

  /// Fails, with an error at `user`, if some type has no LLVM form.
  LogicalResult checkStorable(Operation *user, TypeRange types) const;

  /// Calls `function`, declaring it on first use. Returns its result, if any.
  Value createCall(OpBuilder &builder, Location loc, RuntimeFunction function,
                   ValueRange operands);

  /// Whether some declaration clashed with a symbol of the program.
  bool hasFailed() const { return clashed; }

  /// A call's results and then its arguments. The results come first, where
  /// they share a cache line with the word that says they are ready.
  Frame getClosureFrame(func::FuncOp callee) const;
  Frame getMarkFrame(const MarkLayout &layout) const;
  Frame getFrame(TypeRange types) const {
    return Frame(converter,
                 SmallVector<Frame::Field>(types.begin(), types.end()));
  }

  /// Returns the bytes from one element of `type` to the next.
  uint64_t getStride(Type type) const;

  /// A join record is passed as the address of its slot.
  Type lowerRecord(Type type) const;

  /// Adds a private, empty function called about `sibling`.`suffix`.
  func::FuncOp createFunction(func::FuncOp sibling, StringRef suffix,
                              FunctionType type);

  /// Builds the call inside a thunk, given its worker, mark and arguments.
  using CallBuilder =
      function_ref<ValueRange(OpBuilder &, Value, Value, ValueRange)>;

  /// Adds a `tpal_task_fn` for a function with the signature of `callee`.
  func::FuncOp createTaskThunk(func::FuncOp callee, CallBuilder createCall);

  /// Replaces the body of `function` with one that packs its arguments into a
  /// closure, and has `tpal_run` call `thunk` on that.
  void replaceBodyWithRegion(func::FuncOp function, func::FuncOp thunk);

  Value createAddressOf(OpBuilder &builder, Location loc,
                        func::FuncOp function);
  /// Returns the `tpal_site` of `callee`'s task thunk.
  Value createSite(OpBuilder &builder, Location loc, func::FuncOp thunk,
                   func::FuncOp callee) {
    return sites.createAddress(builder, loc, thunk, callee);
  }
  Value createString(OpBuilder &builder, Location loc, StringRef text);

  /// Builds a poll, for code outside any task, that leaves a call which has
  /// failed.
  void createFailureCheck(OpBuilder &builder, Location loc);

private:
  LLVM::LLVMFuncOp declare(RuntimeFunction function);
  void reportClash(Operation *existing, StringRef name);

  ModuleOp module;
  SymbolTable symbols;
  MemRefUses memrefUses;
  LLVMTypeConverter converter;
  Type pointerType;
  DescriptorLowering descriptor{module};
  SiteLowering sites{symbols};
  bool clashed = false;
  LLVM::GlobalOp failingCalls;
  DenseMap<RuntimeFunction, LLVM::LLVMFuncOp> declarations;
};

/// Whether a call of the runtime's function `name` may be the first to fail.
bool raisesFailures(StringRef name);

/// Returns "file:line:column: ", or an empty string.
std::string describePlace(Location loc);

Value createIsNonZero(OpBuilder &builder, Location loc, Value value);

/// Returns `condition`, with the hint that it is almost never true.
Value createUnlikely(OpBuilder &builder, Location loc, Value condition);

/// Builds an `scf.if` whose body, `createBody`, almost never runs.
void createUnlikelyIf(OpBuilder &builder, Location loc, Value condition,
                      function_ref<void(OpBuilder &)> createBody);

/// Gives `function` nothing that only its public face should have.
void makeInternal(func::FuncOp function);

} // namespace mlir::tpal

#endif // TPAL_LIB_CONVERSION_TPALTOLLVM_RUNTIMEABI_H
