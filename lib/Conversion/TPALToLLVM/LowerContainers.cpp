//===- LowerContainers.cpp - Containers, by calls of the runtime ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Conversion/TPALToLLVM/Passes.h"

#include "RuntimeABI.h"
#include "TPAL/Dialect/Transforms/Utils.h"
#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "tpal/abi.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_LOWERCONTAINERSPASS
#include "TPAL/Conversion/TPALToLLVM/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;
using namespace mlir::tpal;

namespace {
class ContainerLowering {
public:
  explicit ContainerLowering(ModuleOp module)
      : runtime(module), builder(module.getLoc(), module.getContext()) {}

  /// These return what replaces the results.
  SmallVector<Value> lower(ContainerOp op);
  SmallVector<Value> lower(PartOp op);
  SmallVector<Value> lower(ResizeOp op);
  SmallVector<Value> lower(HoldOp op);
  SmallVector<Value> lower(FetchOp op);
  SmallVector<Value> lower(ReleaseOp op);
  SmallVector<Value> lower(IsHeldOp op);
  SmallVector<Value> lower(memref::DeallocOp op);

  RuntimeABI runtime;
  ImplicitLocOpBuilder builder;

private:
  Value call(RuntimeFunction function, ValueRange operands) {
    return runtime.createCall(builder, builder.getLoc(), function, operands);
  }
  Value constant(int64_t number) {
    return LLVM::ConstantOp::create(builder, builder.getI64Type(), number);
  }
  Value toWord(Value index) {
    return createCast(builder, builder.getLoc(), index, builder.getI64Type());
  }
  Value toPointer(Value word) {
    return LLVM::IntToPtrOp::create(builder, runtime.getPointerType(), word);
  }
  MemRefDescriptor getDescriptor(Value memref) {
    return MemRefDescriptor(createCast(builder, builder.getLoc(), memref,
                                       runtime.convertType(memref.getType())));
  }
  Value getReference(Value memref) {
    return getDescriptor(memref).allocatedPtr(builder, builder.getLoc());
  }
  Value getAddress(Value memref);
  Value createMemRef(Type type, Value reference, Value address,
                     ValueRange sizes, ValueRange strides);
};
} // namespace

Value ContainerLowering::getAddress(Value memref) {
  MemRefDescriptor descriptor = getDescriptor(memref);
  Location loc = builder.getLoc();
  Value start = descriptor.alignedPtr(builder, loc);
  Type element = runtime.convertType(getElementTypeOrSelf(memref));
  return LLVM::GEPOp::create(builder, start.getType(), element, start,
                             descriptor.offset(builder, loc));
}

Value ContainerLowering::createMemRef(Type type, Value reference, Value address,
                                      ValueRange sizes, ValueRange strides) {
  Location loc = builder.getLoc();
  auto descriptor =
      MemRefDescriptor::poison(builder, loc, runtime.convertType(type));
  descriptor.setAllocatedPtr(builder, loc, reference);
  descriptor.setAlignedPtr(builder, loc, address);
  descriptor.setConstantOffset(builder, loc, 0);
  for (auto [dim, size, stride] : llvm::enumerate(sizes, strides)) {
    descriptor.setSize(builder, loc, dim, size);
    descriptor.setStride(builder, loc, dim, stride);
  }
  return createCast(builder, loc, descriptor, type);
}

SmallVector<Value> ContainerLowering::lower(ContainerOp op) {
  Value reference =
      call(RuntimeFunction::AllocContainer,
           {constant(op.getWidth()), constant(op.getReferences())});
  Value address = LLVM::AndOp::create(
      builder, reference, constant((int64_t{1} << TPAL_TAG_SHIFT) - 1));
  return {createMemRef(op.getType(), toPointer(reference), toPointer(address),
                       constant(op.getType().getNumElements()), constant(1))};
}

SmallVector<Value> ContainerLowering::lower(PartOp op) {
  Value header = getAddress(op.getHeader());
  auto load = [&](Type type, size_t field) -> Value {
    auto offset = static_cast<int32_t>(
        field + op.getPart() * sizeof(tpal_container::parts[0]));
    return LLVM::LoadOp::create(
        builder, type,
        LLVM::GEPOp::create(builder, header.getType(), builder.getI8Type(),
                            header, ArrayRef<LLVM::GEPArg>{offset}));
  };
  Value data = load(header.getType(), offsetof(tpal_container, parts[0].data));
  Value size =
      load(builder.getI64Type(), offsetof(tpal_container, parts[0].size));
  return {createMemRef(op.getType(), data, data, size, constant(1))};
}

SmallVector<Value> ContainerLowering::lower(ResizeOp op) {
  call(RuntimeFunction::AllocPart,
       {getAddress(op.getHeader()), constant(op.getPart()),
        toWord(op.getSize()), constant(runtime.getStride(op.getElement()))});
  return {};
}

SmallVector<Value> ContainerLowering::lower(HoldOp op) {
  Value pointers[] = {getReference(op.getMemref()), getAddress(op.getMemref())};
  call(RuntimeFunction::Hold, pointers[0]);
  return llvm::map_to_vector(pointers, [&](Value pointer) -> Value {
    return LLVM::PtrToIntOp::create(builder, builder.getI64Type(), pointer);
  });
}

SmallVector<Value> ContainerLowering::lower(FetchOp op) {
  Value reference = toPointer(op.getReference());
  if (!op.getBorrowed())
    call(RuntimeFunction::Hold, reference);
  auto toWords = [&](ValueRange indices) {
    return llvm::map_to_vector(indices,
                               [&](Value index) { return toWord(index); });
  };
  SmallVector<Value> sizes = toWords(op.getSizes());
  return {createMemRef(op.getType(), reference, toPointer(op.getAddress()),
                       sizes, toWords(op.getStrides()))};
}

SmallVector<Value> ContainerLowering::lower(ReleaseOp op) {
  call(RuntimeFunction::Release, toPointer(op.getReference()));
  return {};
}

SmallVector<Value> ContainerLowering::lower(IsHeldOp op) {
  return {call(RuntimeFunction::IsHeld, getReference(op.getMemref()))};
}

// LLVM takes `tpal_free` for the end of a buffer, and drops the last stores.
SmallVector<Value> ContainerLowering::lower(memref::DeallocOp op) {
  call(RuntimeFunction::Release, getReference(op.getMemref()));
  return {};
}

namespace {
struct LowerContainersPass
    : tpal::impl::LowerContainersPassBase<LowerContainersPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (!contains(module, llvm::IsaPred<ContainerOp, FetchOp, HoldOp, IsHeldOp,
                                        PartOp, ReleaseOp, ResizeOp>))
      return markAllAnalysesPreserved();
    ContainerLowering lowering(module);
    module.walk([&](Operation *op) {
      if (isa<memref::DeallocOp>(op) &&
          !isa<MemRefType>(op->getOperand(0).getType()))
        return;
      llvm::TypeSwitch<Operation *>(op)
          .Case<ContainerOp, FetchOp, HoldOp, IsHeldOp, PartOp, ReleaseOp,
                ResizeOp, memref::DeallocOp>([&](auto known) {
            if (failed(lowering.runtime.checkStorable(op,
                                                      op->getOperandTypes())) ||
                failed(
                    lowering.runtime.checkStorable(op, op->getResultTypes())))
              return signalPassFailure();
            lowering.builder.setInsertionPoint(op);
            lowering.builder.setLoc(op->getLoc());
            op->replaceAllUsesWith(lowering.lower(known));
            op->erase();
          });
    });
    if (lowering.runtime.hasFailed())
      signalPassFailure();
  }
};
} // namespace
