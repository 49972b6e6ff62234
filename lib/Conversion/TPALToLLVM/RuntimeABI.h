//===- RuntimeABI.h - The runtime, as IR sees it ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The names, signatures and layouts of tpal/abi.h.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_LIB_CONVERSION_TPALTOLLVM_RUNTIMEABI_H
#define TPAL_LIB_CONVERSION_TPALTOLLVM_RUNTIMEABI_H

#include "Descriptor.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace mlir::tpal {

enum class RuntimeFunction { Run, Beat, ClosureAlloc, Fork, Join, Try, Fail };

/// The fields of `tpal_mark`. The handler's operands follow them.
enum MarkField : unsigned {
  MarkOlder,
  MarkHandler,
  MarkNext,
  MarkEnd,
  MarkOperands = 6,
};

/// Values of any type that lowers to LLVM, laid out as a struct.
class Frame {
public:
  Frame(const LLVMTypeConverter &converter, TypeRange types);

  /// Allocates the frame once, at the entry of the function being built.
  Value createAlloca(OpBuilder &builder, Location loc) const;

  /// Builds the size in bytes, as a distance from any non-constant `pointer`.
  Value createSize(OpBuilder &builder, Location loc, Value pointer) const;

  void createClear(OpBuilder &builder, Location loc, Value frame) const;

  /// The runtime writes behind LLVM's back. Fields that it changes, even in
  /// their low bits, must always be accessed with `isVolatile`.
  void createStore(OpBuilder &builder, Location loc, Value frame,
                   unsigned first, ValueRange values,
                   bool isVolatile = false) const;
  SmallVector<Value> createLoad(OpBuilder &builder, Location loc, Value frame,
                                unsigned first, unsigned count,
                                bool isVolatile = false) const;

private:
  Value createAddress(OpBuilder &builder, Location loc, Value frame,
                      unsigned field) const;

  SmallVector<Type> types;
  LLVM::LLVMStructType layout;
};

/// Builds the pieces that connect a module to the runtime.
class RuntimeABI {
public:
  explicit RuntimeABI(ModuleOp module);

  SymbolTable &getSymbols() { return symbols; }
  Type getPointerType() const { return pointerType; }

  /// Fails, with an error at `user`, if some type has no LLVM form.
  LogicalResult checkStorable(Operation *user, TypeRange types) const;

  /// Calls `function`, declaring it on first use. Returns its result, if any.
  Value createCall(OpBuilder &builder, Location loc, RuntimeFunction function,
                   ValueRange operands);

  /// Whether some declaration clashed with a symbol of the program.
  bool hasFailed() const { return clashed; }

  /// A call's results and then its arguments. The results come first, where
  /// they share a cache line with the word that says they are ready.
  Frame getClosureFrame(FunctionType type) const;
  Frame getMarkFrame(TypeRange handlerOperands) const;
  Frame getRecordFrame() const { return Frame(converter, pointerType); }

  /// Adds a private, empty function called about `sibling`.`suffix`.
  func::FuncOp createFunction(func::FuncOp sibling, StringRef suffix,
                              FunctionType type);

  /// Builds the call inside a thunk, given its worker, mark and arguments.
  using CallBuilder =
      function_ref<ValueRange(OpBuilder &, Value, Value, ValueRange)>;

  /// Adds a `tpal_task_fn` for a function with the signature of `callee`.
  func::FuncOp createTaskThunk(func::FuncOp callee, CallBuilder createCall);

  /// Replaces the body of `function` with one that packs its arguments into a
  /// closure, and has `entry` (`Run` or `Try`) call `thunk` on that.
  void replaceBodyWithEntry(func::FuncOp function, RuntimeFunction entry,
                            func::FuncOp thunk);

  Value createAddressOf(OpBuilder &builder, Location loc,
                        func::FuncOp function);
  Value createString(OpBuilder &builder, Location loc, StringRef text);

private:
  LLVM::LLVMFuncOp declare(RuntimeFunction function);

  ModuleOp module;
  SymbolTable symbols;
  LLVMTypeConverter converter;
  Type pointerType;
  DescriptorLowering descriptor{module};
  bool clashed = false;
  DenseMap<RuntimeFunction, LLVM::LLVMFuncOp> declarations;
};

/// Returns `value` as a `type`. Upstream's conversions resolve the cast.
Value createCast(OpBuilder &builder, Location loc, Value value, Type type);

/// Builds an `scf.if` whose body, `createBody`, almost never runs.
void createUnlikelyIf(OpBuilder &builder, Location loc, Value condition,
                      function_ref<void(OpBuilder &)> createBody);

/// Gives `function` nothing that only its public face should have.
void makeInternal(func::FuncOp function);

} // namespace mlir::tpal

#endif // TPAL_LIB_CONVERSION_TPALTOLLVM_RUNTIMEABI_H
