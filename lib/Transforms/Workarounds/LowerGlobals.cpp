//===- LowerGlobals.cpp - The globals of ml_program -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Upstream bufferizes a load as the global's own buffer, so a later store
// changes the tensor that was loaded. And it copies that buffer without its
// contents if the tensor is updated. Here a load of a global that is ever
// stored to is a copy, and any other is a read-only view.
//
//===----------------------------------------------------------------------===//

#include "TPAL/Transforms/Workarounds/Passes.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MLProgram/IR/MLProgram.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_LOWERGLOBALSPASS
#include "TPAL/Transforms/Workarounds/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;
using ml_program::GlobalOp;

/// A scalar is kept in a memref of rank 0. Returns null if there is no room of
/// a fixed size for `type`.
static MemRefType getStorageType(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!tensor)
    return type.isIntOrIndexOrFloat() ? MemRefType::get({}, type) : nullptr;
  return tensor.hasStaticShape() && !tensor.getEncoding()
             ? MemRefType::get(tensor.getShape(), tensor.getElementType())
             : nullptr;
}

static Value getStorage(ImplicitLocOpBuilder &builder, GlobalOp global) {
  return memref::GetGlobalOp::create(builder, getStorageType(global.getType()),
                                     global.getName());
}

static void lowerLoad(Operation *load, GlobalOp global, bool isEverStored) {
  ImplicitLocOpBuilder builder(load->getLoc(), load);
  Value storage = getStorage(builder, global), value;
  if (auto type = dyn_cast<RankedTensorType>(global.getType())) {
    value = bufferization::ToTensorOp::create(builder, type, storage,
                                              /*restrict=*/true);
    if (isEverStored)
      value = bufferization::AllocTensorOp::create(builder, type, ValueRange(),
                                                   /*copy=*/value);
  } else {
    value = memref::LoadOp::create(builder, storage);
  }
  load->getResult(0).replaceAllUsesWith(value);
  load->erase();
}

static void lowerStore(ml_program::GlobalStoreOp store, GlobalOp global) {
  ImplicitLocOpBuilder builder(store.getLoc(), store);
  Value storage = getStorage(builder, global);
  if (isa<TensorType>(global.getType()))
    bufferization::MaterializeInDestinationOp::create(
        builder, TypeRange(), store.getValue(), storage, /*restrict=*/false,
        /*writable=*/true);
  else
    memref::StoreOp::create(builder, store.getValue(), storage);
  store.erase();
}

static LogicalResult checkLowerable(GlobalOp global) {
  MemRefType storage = getStorageType(global.getType());
  if (!storage)
    return global.emitOpError("cannot be lowered: it has the type ")
           << global.getType() << "; give it a static shape, or pass it to the "
           << "functions as an argument";
  auto value = dyn_cast_if_present<TypedAttr>(global.getValueAttr());
  if (value && value.getType() != global.getType())
    return global.emitOpError("cannot be lowered: its value has the type ")
           << value.getType() << "; give it its own type";
  return success();
}

static void lowerDefinition(GlobalOp global) {
  ImplicitLocOpBuilder builder(global.getLoc(), global);
  MemRefType type = getStorageType(global.getType());
  auto tensor = RankedTensorType::get(type.getShape(), type.getElementType());
  Attribute value = global.getValueAttr();
  if (!value)
    value = builder.getZeroAttr(tensor);
  else if (isa<ml_program::ExternAttr>(value))
    value = nullptr;
  else if (!isa<ElementsAttr>(value))
    value = DenseElementsAttr::get(tensor, value);
  memref::GlobalOp::create(builder, global.getName(),
                           global.getSymVisibilityAttr(), type, value,
                           /*constant=*/!global.getIsMutable(),
                           /*alignment=*/builder.getI64IntegerAttr(64));
  global.erase();
}

namespace {
struct LowerGlobalsPass : tpal::impl::LowerGlobalsPassBase<LowerGlobalsPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    auto globals = llvm::to_vector(module.getOps<GlobalOp>());
    if (globals.empty())
      return markAllAnalysesPreserved();
    for (GlobalOp global : globals)
      if (failed(checkLowerable(global)))
        return signalPassFailure();

    SymbolTable symbols(module);
    auto findGlobal = [&](Operation *user) {
      return symbols.lookup<GlobalOp>(
          user->getAttrOfType<SymbolRefAttr>("global").getRootReference());
    };
    DenseSet<Operation *> stored;
    module.walk([&](ml_program::GlobalStoreOp store) {
      if (GlobalOp global = findGlobal(store)) {
        stored.insert(global);
        lowerStore(store, global);
      }
    });
    module.walk([&](Operation *op) {
      if (isa<ml_program::GlobalLoadOp, ml_program::GlobalLoadConstOp>(op))
        if (GlobalOp global = findGlobal(op))
          lowerLoad(op, global, stored.contains(global));
    });
    llvm::for_each(globals, lowerDefinition);
  }
};
} // namespace
