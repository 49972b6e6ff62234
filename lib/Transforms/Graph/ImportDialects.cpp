//===- ImportDialects.cpp - What front ends emit, to linalg ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
//   %y = tosa.clamp %x
//
// becomes a linalg.generic, by upstream's passes, and so for `quant` and
// `shape`. They run only on a module that has their ops, since most have none.
//
//===----------------------------------------------------------------------===//

#include "TPAL/Transforms/Graph/Passes.h"

#include "IndexedSlices.h"
#include "TPAL/Transforms/Utils.h"
#include "TPAL/Transforms/Workarounds/Passes.h"
#include "mlir/Conversion/ShapeToStandard/ShapeToStandard.h"
#include "mlir/Conversion/TosaToArith/TosaToArith.h"
#include "mlir/Conversion/TosaToLinalg/TosaToLinalg.h"
#include "mlir/Conversion/TosaToMLProgram/TosaToMLProgram.h"
#include "mlir/Conversion/TosaToSCF/TosaToSCF.h"
#include "mlir/Conversion/TosaToTensor/TosaToTensor.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Index/IR/IndexDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MLProgram/IR/MLProgram.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Quant/IR/Quant.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/Dialect/Quant/Transforms/Passes.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Shape/IR/Shape.h"
#include "mlir/Dialect/Shape/Transforms/Passes.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/Dialect/Tosa/Transforms/Passes.h"
#include "mlir/Pass/PassManager.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_IMPORTDIALECTSPASS
#include "TPAL/Transforms/Graph/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;
using namespace mlir::tpal;

static constexpr StringRef kDialects[] = {"ml_program", "quant", "shape",
                                          "tosa"};

static void addQuantLowering(OpPassManager &pm) {
  pm.addNestedPass<func::FuncOp>(quant::createLowerQuantOps());
}

static void addTosaInference(OpPassManager &pm) {
  pm.addNestedPass<func::FuncOp>(createCanonicalizePass());
  pm.addNestedPass<func::FuncOp>(tosa::createTosaInferShapesPass());
}

/// Some of upstream's patterns would crash on such an op.
static LogicalResult refuseUnrankedTosa(ModuleOp module) {
  auto visit = [](Operation *op) -> WalkResult {
    if (op->getName().getDialectNamespace() != "tosa" ||
        llvm::none_of(op->getOperandTypes(), llvm::IsaPred<UnrankedTensorType>))
      return WalkResult::advance();
    return refuse(op) << "on a tensor of unknown rank; give the function's "
                         "arguments their ranks";
  };
  return failure(module.walk<WalkOrder::PreOrder>(visit).wasInterrupted());
}

/// Upstream's own pipeline would run its canonicalizer, and leave out the ops
/// that do not become linalg.
static void addTosaLowering(OpPassManager &pm) {
  pm.addPass(createLowerUnsignedTosaPass());
  pm.addPass(createTosaToMLProgram());
  OpPassManager &each = pm.nest<func::FuncOp>();
  each.addPass(tosa::createTosaOptionalDecompositionsPass());
  each.addPass(createCanonicalizePass());
  each.addPass(tosa::createTosaInferShapesPass());
  each.addPass(tosa::createTosaMakeBroadcastablePass());
  each.addPass(createTosaToSCFPass());
  // The output channels come last, where a tile's vectors run along them.
  each.addPass(
      tosa::createTosaToLinalgNamed({/*preferConv2DKernelLayoutHWCF=*/true}));
  each.addPass(createCanonicalizePass());
  each.addPass(tosa::createTosaLayerwiseConstantFoldPass());
  each.addPass(tosa::createTosaToLinalg());
  each.addPass(createTosaToTensorPass());
}

/// An `arith.constant` cannot be unsigned.
static void dropSign(tosa::ConstOp constant) {
  auto values = dyn_cast<DenseIntElementsAttr>(constant.getValues());
  if (!values || getElementTypeOrSelf(constant).isSignlessIntOrIndex())
    return;
  IRRewriter rewriter(constant);
  Value bits = arith::ConstantOp::create(
      rewriter, constant.getLoc(),
      values.bitcast(
          rewriter.getIntegerType(values.getType().getElementTypeBitWidth())));
  rewriter.replaceOpWithNewOp<UnrealizedConversionCastOp>(
      constant, constant.getType(), bits);
}

static void addTosaConstantLowering(OpPassManager &pm) {
  pm.addPass(createTosaToArithPass({/*includeApplyRescale=*/true}));
  pm.addPass(createCanonicalizePass());
}

static void addShapeLowering(OpPassManager &pm) {
  pm.addNestedPass<func::FuncOp>(createShapeToShapeLoweringPass());
  pm.addPass(createConvertShapeConstraintsPass());
  // The constraints are assertions now, so this inlines what assumed them.
  pm.addPass(createCanonicalizePass());
  pm.addPass(createConvertShapeToStandardPass());
}

static void convertFunction(ml_program::FuncOp function) {
  IRRewriter rewriter(function);
  auto plain =
      func::FuncOp::create(rewriter, function.getLoc(), function.getName(),
                           function.getFunctionType());
  plain->setAttrs(function->getAttrDictionary());
  plain.getBody().takeBody(function.getBody());
  function.erase();
  plain.walk([&](ml_program::ReturnOp exit) {
    rewriter.setInsertionPoint(exit);
    rewriter.replaceOpWithNewOp<func::ReturnOp>(exit, exit.getOperands());
  });
}

/// Gives quantised values their storage type, and sizes and shapes the types
/// that upstream's lowering takes. Casts between those then do nothing.
static void replaceTypes(ModuleOp module) {
  IRRewriter rewriter(module);
  Type index = rewriter.getIndexType();
  AttrTypeReplacer replacer;
  replacer.addReplacement([&](quant::QuantizedType type) -> Type {
    if (type.isSigned())
      return type.getStorageType();
    return rewriter.getIntegerType(type.getStorageTypeIntegralWidth(),
                                   /*isSigned=*/false);
  });
  replacer.addReplacement([&](shape::SizeType) { return index; });
  replacer.addReplacement([&](shape::ShapeType) {
    return RankedTensorType::get({ShapedType::kDynamic}, index);
  });
  replacer.recursivelyReplaceElementsIn(module, /*replaceAttrs=*/true,
                                        /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
  module.walk([&](Operation *op) {
    rewriter.setInsertionPoint(op);
    auto replaceWithCast = [&](Value tensor) {
      rewriter.replaceOp(op,
                         rewriter.createOrFold<tensor::CastOp>(
                             op->getLoc(), op->getResult(0).getType(), tensor));
    };
    auto constant = dyn_cast<tosa::ConstOp>(op);
    if (auto values = constant
                          ? dyn_cast<DenseIntElementsAttr>(constant.getValues())
                          : nullptr)
      constant.setValuesAttr(values.bitcast(getElementTypeOrSelf(constant)));
    else if (isa<quant::StorageCastOp>(op) &&
             op->getOperandTypes() != op->getResultTypes())
      rewriter.replaceOpWithNewOp<UnrealizedConversionCastOp>(
          op, op->getResultTypes(), op->getOperands());
    else if (isa<quant::StorageCastOp, shape::IndexToSizeOp,
                 shape::SizeToIndexOp>(op))
      rewriter.replaceOp(op, op->getOperands());
    else if (auto extents = dyn_cast<shape::ConstShapeOp>(op))
      replaceWithCast(arith::ConstantOp::create(rewriter, op->getLoc(),
                                                extents.getShape()));
    else if (auto size = dyn_cast<shape::ConstSizeOp>(op))
      rewriter.replaceOpWithNewOp<arith::ConstantOp>(op, size.getValueAttr());
    else if (isa<shape::FromExtentTensorOp>(op))
      replaceWithCast(op->getOperand(0));
    else if (isa<shape::FromExtentsOp>(op))
      replaceWithCast(tensor::FromElementsOp::create(
          rewriter, op->getLoc(),
          RankedTensorType::get(op->getNumOperands(), index),
          op->getOperands()));
  });
}

namespace {
struct ImportDialectsPass
    : tpal::impl::ImportDialectsPassBase<ImportDialectsPass> {
  LogicalResult lower(StringRef dialect, void (*addPasses)(OpPassManager &)) {
    if (!usesDialects(getOperation(), dialect))
      return success();
    ScopedDiagnosticHandler advice(&getContext(), [&](Diagnostic &diagnostic) {
      if (diagnostic.getSeverity() == DiagnosticSeverity::Error)
        diagnostic << "; upstream's lowering of '" << dialect
                   << "' does not take this form, so write it with linalg";
      return failure();
    });
    OpPassManager pm(ModuleOp::getOperationName());
    addPasses(pm);
    return runPipeline(pm, getOperation());
  }

  LogicalResult lowerTosa() {
    if (failed(lower("tosa", addTosaInference)) ||
        failed(refuseUnrankedTosa(getOperation())) ||
        failed(lower("tosa", addTosaLowering)))
      return failure();
    getOperation().walk(dropSign);
    return lower("tosa", addTosaConstantLowering);
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    module.walk([](Operation *op) {
      if (auto function = dyn_cast<ml_program::FuncOp>(op))
        convertFunction(function);
      else if (isa<tensor::GatherOp, tensor::ScatterOp>(op))
        lowerToSlices(op);
      else if (llvm::is_contained(kDialects,
                                  op->getName().getDialectNamespace()))
        rememberWrittenName(op);
    });
    if (failed(lower("quant", addQuantLowering)))
      return signalPassFailure();
    if (getContext().getLoadedDialect<quant::QuantDialect>() ||
        usesDialects(module, {"shape"}))
      replaceTypes(module);
    if (failed(lowerTosa()) || failed(lower("shape", addShapeLowering)))
      signalPassFailure();
  }
};
} // namespace
