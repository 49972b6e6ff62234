//===- LowerAtomics.cpp - Lock only for atomics that need it --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   %old = memref.atomic_rmw maxs %x, %m[%i]
//
// becomes
//
//   %seen = an atomic load of %m[%i]
//   %old = max(%seen, %x) == %seen ? %seen : memref.atomic_rmw maxs %x, %m[%i]
//
// A locked update takes its cache line from every other core, even if it
// changes nothing.
//
//===----------------------------------------------------------------------===//

#include "TPAL/Conversion/TPALToLLVM/Passes.h"

#include "RuntimeABI.h"
#include "TPAL/Dialect/Analysis/Marks.h"
#include "TPAL/Dialect/Transforms/Utils.h"
#include "mlir/Conversion/LLVMCommon/Pattern.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_LOWERATOMICSPASS
#include "TPAL/Conversion/TPALToLLVM/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;
using namespace mlir::tpal;
using arith::AtomicRMWKind;

/// Whether every target loads and stores such a value in one piece.
static bool fitsInWord(Type type) {
  return type.isSignlessIntOrFloat() &&
         llvm::is_contained({8U, 16U, 32U, 64U}, type.getIntOrFloatBitWidth());
}

template <typename AtomicOp>
static Value createAddress(OpBuilder &builder, AtomicOp op,
                           const LLVMTypeConverter &converter) {
  auto convert = [&](Value value) {
    return createCast(builder, op.getLoc(), value,
                      converter.convertType(value.getType()));
  };
  return LLVM::getStridedElementPtr(
      builder, op.getLoc(), converter, op.getMemref().getType(),
      convert(op.getMemref()), llvm::map_to_vector(op.getIndices(), convert));
}

template <typename AtomicOp>
static Value createAtomicLoad(OpBuilder &builder, AtomicOp op,
                              const LLVMTypeConverter &converter,
                              LLVM::AtomicOrdering ordering) {
  Type type = op.getType();
  auto load = LLVM::LoadOp::create(builder, op.getLoc(), type,
                                   createAddress(builder, op, converter),
                                   type.getIntOrFloatBitWidth() / 8);
  load.setOrdering(ordering);
  return load;
}

/// LLVM could else keep a hint in a register, and its loop would never stop.
static void lower(memref::LoadOp op, const LLVMTypeConverter &converter) {
  if (!op->hasAttr(kHintAttrName) || !fitsInWord(op.getType()))
    return;
  IRRewriter rewriter(op);
  rewriter.replaceOp(op, createAtomicLoad(rewriter, op, converter,
                                          LLVM::AtomicOrdering::monotonic));
}

/// Has `op` run only if it would change its element, which `update` tells.
template <typename AtomicOp>
static void skipIfUnchanged(AtomicOp op, const LLVMTypeConverter &converter,
                            function_ref<Value(OpBuilder &, Value)> update) {
  Type type = op.getType();
  if (!type.isInteger() || !fitsInWord(type))
    return;
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  Value old =
      createAtomicLoad(builder, op, converter, LLVM::AtomicOrdering::acquire);
  Value isUnchanged = builder.createOrFold<arith::CmpIOp>(
      arith::CmpIPredicate::eq, old, update(builder, old));
  auto branch =
      scf::IfOp::create(builder, type, isUnchanged, /*withElseRegion=*/true);
  op->replaceAllUsesWith(branch);
  builder.setInsertionPointToEnd(branch.thenBlock());
  scf::YieldOp::create(builder, old);
  builder.setInsertionPointToEnd(branch.elseBlock());
  op->moveBefore(scf::YieldOp::create(builder, op->getResults()));
}

static void lower(memref::GenericAtomicRMWOp op,
                  const LLVMTypeConverter &converter) {
  skipIfUnchanged(op, converter, [&](OpBuilder &builder, Value old) {
    IRMapping mapping;
    mapping.map(op.getCurrentValue(), old);
    Block &body = op.body().front();
    for (Operation &each : body.without_terminator())
      builder.clone(each, mapping);
    return mapping.lookupOrDefault(body.getTerminator()->getOperand(0));
  });
}

static void lower(memref::AtomicRMWOp op, const LLVMTypeConverter &converter) {
  switch (op.getKind()) {
  case AtomicRMWKind::assign:
    if (op->use_empty() && fitsInWord(op.getType())) {
      ImplicitLocOpBuilder builder(op.getLoc(), op);
      LLVM::StoreOp::create(builder, op.getValue(),
                            createAddress(builder, op, converter),
                            op.getType().getIntOrFloatBitWidth() / 8)
          .setOrdering(LLVM::AtomicOrdering::release);
      op.erase();
    }
    return;
  case AtomicRMWKind::andi:
  case AtomicRMWKind::maxs:
  case AtomicRMWKind::maxu:
  case AtomicRMWKind::mins:
  case AtomicRMWKind::minu:
  case AtomicRMWKind::ori:
    return skipIfUnchanged(op, converter, [&](OpBuilder &builder, Value old) {
      return arith::getReductionOp(op.getKind(), builder, op.getLoc(), old,
                                   op.getValue());
    });
  default:
    return;
  }
}

namespace {
struct LowerAtomicsPass : tpal::impl::LowerAtomicsPassBase<LowerAtomicsPass> {
  void runOnOperation() override {
    RuntimeABI runtime(getOperation());
    getOperation().walk([&](Operation *op) {
      llvm::TypeSwitch<Operation *>(op)
          .Case<memref::AtomicRMWOp, memref::GenericAtomicRMWOp,
                memref::LoadOp>(
              [&](auto access) { lower(access, runtime.getConverter()); });
    });
  }
};
} // namespace
