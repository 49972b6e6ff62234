//===- Frame.cpp - Values in memory ---------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Frame.h"

#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"

using namespace mlir;
using namespace mlir::tpal;

/// A closure is less aligned than a wide vector would like, and how wide is up
/// to a target that is not chosen yet. LLVM infers what alignment it can.
static constexpr unsigned kFieldAlignment = 1;

Value tpal::createCast(OpBuilder &builder, Location loc, Value value,
                       Type type) {
  if (value.getType() == type)
    return value;
  return UnrealizedConversionCastOp::create(builder, loc, type, value)
      .getResult(0);
}

/// The fields of a memref's descriptor.
enum : int64_t { AlignedPointer = 1, Offset, Sizes, Strides };

/// Returns the positions that `use` needs in a descriptor; the pointer first.
static SmallVector<SmallVector<int64_t, 2>> getParts(MemRefType type,
                                                     MemRefUse use) {
  SmallVector<SmallVector<int64_t, 2>> parts{{AlignedPointer}};
  auto [strides, offset] = type.getStridesAndOffset();
  if (ShapedType::isDynamic(offset))
    parts.push_back({Offset});
  for (int64_t dim : llvm::seq(type.getRank())) {
    if (use == MemRefUse::Sizes)
      parts.push_back({Sizes, dim});
    if (ShapedType::isDynamic(strides[dim]))
      parts.push_back({Strides, dim});
  }
  return parts;
}

/// Returns a descriptor that holds only what `type` says of its layout.
static Value createStaticParts(OpBuilder &builder, Location loc,
                               MemRefType type, Type lowered) {
  auto descriptor = MemRefDescriptor::poison(builder, loc, lowered);
  auto [strides, offset] = type.getStridesAndOffset();
  if (ShapedType::isStatic(offset))
    descriptor.setConstantOffset(builder, loc, offset);
  for (auto [dim, stride] : llvm::enumerate(strides))
    if (ShapedType::isStatic(stride))
      descriptor.setConstantStride(builder, loc, dim, stride);
  return descriptor;
}

Frame::Frame(const LLVMTypeConverter &converter, ArrayRef<Field> fields) {
  MLIRContext *context = &converter.getContext();
  SmallVector<Type> body;
  for (const Field &field : fields) {
    Slot &slot = slots.emplace_back();
    slot.type = field.type;
    slot.lowered = converter.convertType(field.type);
    body.push_back(slot.lowered);
    if (field.use == MemRefUse::Everything)
      continue;
    slot.parts = getParts(cast<MemRefType>(field.type), field.use);
    SmallVector<Type> kept(slot.parts.size(), converter.getIndexType());
    kept.front() = cast<LLVM::LLVMStructType>(slot.lowered).getBody().front();
    body.back() = LLVM::LLVMStructType::getLiteral(context, kept);
  }
  layout = LLVM::LLVMStructType::getLiteral(context, body);
}

Value Frame::createAlloca(OpBuilder &builder, Location loc) const {
  auto function = builder.getInsertionBlock()
                      ->getParent()
                      ->getParentOfType<FunctionOpInterface>();
  auto entry = OpBuilder::atBlockBegin(&function.front());
  Value one = LLVM::ConstantOp::create(entry, loc, entry.getI64Type(), 1);
  return LLVM::AllocaOp::create(entry, loc,
                                entry.getType<LLVM::LLVMPointerType>(), layout,
                                one, alignof(uint64_t));
}

// The usual offset from null would be folded during translation, which in
// mlir-runner comes before the target's data layout is set.
Value Frame::createSize(OpBuilder &builder, Location loc, Value pointer) const {
  Value end = LLVM::GEPOp::create(builder, loc, pointer.getType(), layout,
                                  pointer, ArrayRef<LLVM::GEPArg>{1});
  Type i64 = builder.getI64Type();
  Value high = LLVM::PtrToIntOp::create(builder, loc, i64, end);
  Value low = LLVM::PtrToIntOp::create(builder, loc, i64, pointer);
  return LLVM::SubOp::create(builder, loc, high, low);
}

Value Frame::createAddress(OpBuilder &builder, Location loc, Value frame,
                           unsigned field) const {
  return LLVM::GEPOp::create(
      builder, loc, frame.getType(), layout, frame,
      ArrayRef<LLVM::GEPArg>{0, static_cast<int32_t>(field)},
      LLVM::GEPNoWrapFlags::inbounds);
}

void Frame::createClear(OpBuilder &builder, Location loc, Value frame) const {
  LLVM::StoreOp::create(builder, loc,
                        LLVM::ZeroOp::create(builder, loc, layout), frame,
                        kFieldAlignment);
}

void Frame::createStore(OpBuilder &builder, Location loc, Value frame,
                        unsigned first, ValueRange values,
                        bool isVolatile) const {
  for (auto [offset, value] : llvm::enumerate(values)) {
    unsigned field = first + offset;
    const Slot &slot = slots[field];
    Value whole = createCast(builder, loc, value, slot.lowered);
    Value kept =
        slot.parts.empty()
            ? whole
            : LLVM::PoisonOp::create(builder, loc, layout.getBody()[field]);
    for (auto [index, position] : llvm::enumerate(slot.parts))
      kept = LLVM::InsertValueOp::create(
          builder, loc, kept,
          LLVM::ExtractValueOp::create(builder, loc, whole, position),
          ArrayRef<int64_t>(index));
    LLVM::StoreOp::create(builder, loc, kept,
                          createAddress(builder, loc, frame, field),
                          kFieldAlignment, isVolatile);
  }
}

Value Frame::createFieldLoad(OpBuilder &builder, Location loc, Value frame,
                             unsigned field, Value original,
                             bool isVolatile) const {
  const Slot &slot = slots[field];
  Value kept = LLVM::LoadOp::create(builder, loc, layout.getBody()[field],
                                    createAddress(builder, loc, frame, field),
                                    kFieldAlignment, isVolatile);
  if (slot.parts.empty())
    return createCast(builder, loc, kept, slot.type);

  Value whole =
      original ? createCast(builder, loc, original, slot.lowered)
               : createStaticParts(builder, loc, cast<MemRefType>(slot.type),
                                   slot.lowered);
  for (auto [index, position] : llvm::enumerate(slot.parts))
    whole = LLVM::InsertValueOp::create(
        builder, loc, whole,
        LLVM::ExtractValueOp::create(builder, loc, kept,
                                     ArrayRef<int64_t>(index)),
        position);
  return createCast(builder, loc, whole, slot.type);
}

unsigned Frame::countWords() const {
  unsigned words = 0;
  for (const Slot &slot : slots)
    if (auto type = dyn_cast<MemRefType>(slot.type); type && slot.parts.empty())
      words += Sizes + 2 * type.getRank();
    else
      words += std::max<size_t>(slot.parts.size(), 1);
  return words;
}

SmallVector<Value> Frame::createLoad(OpBuilder &builder, Location loc,
                                     Value frame, unsigned first,
                                     unsigned count, bool isVolatile) const {
  return llvm::map_to_vector(
      llvm::seq(first, first + count), [&](unsigned field) {
        return createFieldLoad(builder, loc, frame, field, nullptr, isVolatile);
      });
}

SmallVector<Value> Frame::createReload(OpBuilder &builder, Location loc,
                                       Value frame, unsigned first,
                                       ValueRange originals) const {
  return llvm::map_to_vector(originals, [&](Value original) {
    return createFieldLoad(builder, loc, frame, first++, original,
                           /*isVolatile=*/false);
  });
}
