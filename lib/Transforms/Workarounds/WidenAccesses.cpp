//===- WidenAccesses.cpp - Elements that do not fill their bytes ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each element of a memref<?xi1> or a memref<?xi4> has a byte of its own. But
// upstream loads and stores their vectors as packed bits, and a scalar as if
// the rest of its byte were zero. So
//
//   %v = vector.load %m[%i] : memref<?xi1>, vector<8xi1>
//
// becomes a load of vector<8xi8>, and a comparison with zero.
//
//===----------------------------------------------------------------------===//

#include "TPAL/Transforms/Workarounds/Passes.h"

#include "TPAL/Transforms/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_WIDENACCESSESPASS
#include "TPAL/Transforms/Workarounds/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;
using tpal::withElement;

/// Has `op` access whole slots of `base`. `input` is the operand that holds
/// elements, if it has one.
static void widen(Operation *op, OpOperand &base, OpOperand *input) {
  Type element = getElementTypeOrSelf(base.get());
  if (!element.isIntOrFloat() || element.isF80())
    return;
  unsigned width = element.getIntOrFloatBitWidth();
  unsigned slotWidth = std::max(llvm::bit_ceil(width), 8U);
  if (width == slotWidth || width > 128)
    return;

  ImplicitLocOpBuilder builder(op->getLoc(), op);
  Type bits = builder.getIntegerType(width);
  Type slot = builder.getIntegerType(slotWidth);
  // In the LLVM dialect, each of these casts is between equal types.
  auto view = [&](Value value, Type to) -> Value {
    Type type = withElement(value.getType(), to);
    if (type == value.getType())
      return value;
    return UnrealizedConversionCastOp::create(builder, type, value)
        .getResult(0);
  };
  base.set(view(base.get(), slot));
  if (input)
    input->set(arith::ExtUIOp::create(builder,
                                      withElement(input->get().getType(), slot),
                                      view(input->get(), bits)));
  if (op->getNumResults() == 0)
    return;

  Value loaded = op->getResult(0);
  Type type = loaded.getType();
  auto uses = llvm::to_vector(llvm::make_pointer_range(loaded.getUses()));
  loaded.setType(withElement(type, slot));
  builder.setInsertionPointAfter(op);
  if (width == 1)
    loaded = arith::CmpIOp::create(
        builder, arith::CmpIPredicate::ne, loaded,
        arith::ConstantOp::create(builder,
                                  builder.getZeroAttr(loaded.getType())));
  else
    loaded = arith::TruncIOp::create(builder, withElement(type, bits), loaded);
  loaded = view(loaded, element);
  for (OpOperand *use : uses)
    use->set(loaded);
}

namespace {
struct WidenAccessesPass
    : tpal::impl::WidenAccessesPassBase<WidenAccessesPass> {
  void runOnOperation() override {
    getOperation()->walk([](Operation *op) {
      llvm::TypeSwitch<Operation *>(op)
          .Case([](memref::LoadOp load) {
            widen(load, load.getMemrefMutable(), nullptr);
          })
          .Case([](memref::StoreOp store) {
            widen(store, store.getMemrefMutable(), &store.getValueMutable());
          })
          .Case([](vector::LoadOp load) {
            widen(load, load.getBaseMutable(), nullptr);
          })
          .Case([](vector::TransferReadOp read) {
            widen(read, read.getBaseMutable(), &read.getPaddingMutable());
          })
          .Case<vector::ExpandLoadOp, vector::GatherOp, vector::MaskedLoadOp>(
              [](auto load) {
                widen(load, load.getBaseMutable(), &load.getPassThruMutable());
              })
          .Case<vector::CompressStoreOp, vector::MaskedStoreOp,
                vector::ScatterOp, vector::StoreOp, vector::TransferWriteOp>(
              [](auto store) {
                widen(store, store.getBaseMutable(),
                      &store.getValueToStoreMutable());
              });
    });
  }
};
} // namespace
