//===- Frame.h - Values in memory -------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_LIB_CONVERSION_TPALTOLLVM_FRAME_H
#define TPAL_LIB_CONVERSION_TPALTOLLVM_FRAME_H

#include "MemRefUses.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace mlir::tpal {

/// Values of any type that lowers to LLVM, laid out as a struct.
class Frame {
public:
  struct Field {
    Field(Type type, MemRefUse use = MemRefUse::Everything)
        : type(type), use(use) {}

    Type type;
    /// The parts of a memref that are not kept are poison when it is loaded.
    MemRefUse use;
  };

  Frame(const LLVMTypeConverter &converter, ArrayRef<Field> fields);

  Type getType() const { return layout; }

  /// Counts each scalar, and each part of a memref.
  unsigned countWords() const;

  /// Allocates the frame once, at the entry of the function being built.
  Value createAlloca(OpBuilder &builder, Location loc) const;

  /// Builds the size in bytes, as a distance from any non-constant `pointer`.
  Value createSize(OpBuilder &builder, Location loc, Value pointer) const;

  Value createAddress(OpBuilder &builder, Location loc, Value frame,
                      unsigned field) const;

  void createClear(OpBuilder &builder, Location loc, Value frame) const;

  /// The runtime writes behind LLVM's back. Fields that it changes, even in
  /// their low bits, must always be accessed with `isVolatile`.
  void createStore(OpBuilder &builder, Location loc, Value frame,
                   unsigned first, ValueRange values,
                   bool isVolatile = false) const;
  SmallVector<Value> createLoad(OpBuilder &builder, Location loc, Value frame,
                                unsigned first, unsigned count,
                                bool isVolatile = false) const;
  /// Loads fields that hold `originals`, from which the parts that they do not
  /// keep are taken.
  SmallVector<Value> createReload(OpBuilder &builder, Location loc, Value frame,
                                  unsigned first, ValueRange originals) const;
  Value createVolatileLoad(OpBuilder &builder, Location loc, Value frame,
                           unsigned field) const {
    return createLoad(builder, loc, frame, field, 1, /*isVolatile=*/true)
        .front();
  }

private:
  struct Slot {
    Type type, lowered;
    /// The positions within a memref's descriptor that are kept; none for all.
    SmallVector<SmallVector<int64_t, 2>> parts;
  };

  /// `original` may be null.
  Value createFieldLoad(OpBuilder &builder, Location loc, Value frame,
                        unsigned field, Value original, bool isVolatile) const;

  SmallVector<Slot> slots;
  LLVM::LLVMStructType layout;
};

/// Returns `value` as a `type`. Upstream's conversions resolve the cast.
Value createCast(OpBuilder &builder, Location loc, Value value, Type type);

} // namespace mlir::tpal

#endif // TPAL_LIB_CONVERSION_TPALTOLLVM_FRAME_H
