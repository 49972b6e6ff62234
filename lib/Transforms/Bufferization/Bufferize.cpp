//===- Bufferize.cpp - Dense tensors to buffers ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// One-Shot Bufferize in two halves, between which the sparsifier runs.
//
//   %empty = tensor.empty()
//   scf.parallel ... { %t = linalg.fill outs(%empty) ... }
//
// becomes
//
//   scf.parallel ... {
//     %buffer = memref.alloc() {tpal.temporary}
//     linalg.fill outs(%buffer) ...
//   }
//
//===----------------------------------------------------------------------===//

#include "TPAL/Transforms/Bufferization/Passes.h"

#include "BufferUses.h"
#include "TPAL/Dialect/IR/TPALOps.h"
#include "TPAL/Transforms/Bufferization/ExternalResults.h"
#include "TPAL/Transforms/Utils.h"
#include "TPAL/Transforms/Workarounds/ConversionShield.h"
#include "TPAL/Transforms/Workarounds/SharedWrites.h"
#include "TPAL/Transforms/Workarounds/SharedYields.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotAnalysis.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotModuleBufferize.h"
#include "mlir/Dialect/Bufferization/Transforms/Passes.h"
#include "mlir/Dialect/Bufferization/Transforms/Transforms.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SparseTensor/IR/SparseTensor.h"
#include "mlir/Dialect/SparseTensor/Transforms/Passes.h"
#include "mlir/Pass/PassManager.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_BUFFERIZEPASS
#define GEN_PASS_DEF_INSERTTENSORCOPIESPASS
#include "TPAL/Transforms/Bufferization/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;
using namespace mlir::bufferization;
using namespace mlir::tpal;

static FailureOr<Value> allocateTemporary(OpBuilder &builder, Location loc,
                                          MemRefType type, ValueRange sizes,
                                          unsigned alignment) {
  auto alloc = memref::AllocOp::create(builder, loc, type, sizes);
  // LLVM turns the buffer of a scalar into a register, unless it is realigned.
  if (type.getRank() != 0)
    alloc.setAlignment(alignment);
  alloc->setAttr(kTemporaryAttrName, builder.getUnitAttr());
  return alloc.getResult();
}

static LogicalResult copyBuffer(OpBuilder &builder, Location loc, Value from,
                                Value to) {
  if (isa<MemRefType>(from.getType()) && isa<MemRefType>(to.getType()))
    linalg::CopyOp::create(builder, loc, from, to);
  else
    memref::CopyOp::create(builder, loc, from, to);
  return success();
}

static OneShotBufferizationOptions getOptions() {
  OneShotBufferizationOptions options;
  options.allowReturnAllocsFromLoops = true;
  options.bufferizeFunctionBoundaries = true;
  options.setFunctionBoundaryTypeConversion(LayoutMapOption::IdentityLayoutMap);
  options.allocationFn = allocateTemporary;
  options.memCpyFn = copyBuffer;
  return options;
}

/// Which dense tensors share a buffer is our choice, so the program cannot know
/// which to free. It does know about a buffer that it made itself.
static void dropDenseDeallocation(DeallocTensorOp dealloc) {
  Value tensor = dealloc.getTensor();
  if (!sparse_tensor::getSparseTensorEncoding(tensor.getType()) &&
      !tensor.getDefiningOp<ToTensorOp>())
    dealloc.erase();
}

/// An external function is assumed to write its arguments, but an unranked one
/// cannot be copied for it. Such are the arguments of `printMemrefF32`. Either
/// attribute also tells later passes that the function only borrows the buffer.
static void declareAccesses(func::FuncOp function) {
  StringRef access = BufferizationDialect::kBufferAccessAttrName;
  if (!function.isExternal())
    return;
  for (auto [index, type] : llvm::enumerate(function.getArgumentTypes()))
    if (isa<TensorType>(type) && !function.getArgAttr(index, access))
      function.setArgAttr(
          index, access,
          StringAttr::get(function.getContext(), isa<UnrankedTensorType>(type)
                                                     ? "read"
                                                     : "read-write"));
}

/// A sparse argument will become several, which would shift the attributes.
static void forgetWritability(func::FuncOp function) {
  for (unsigned index : llvm::seq(function.getNumArguments()))
    function.removeArgAttr(index, BufferizationDialect::kWritableAttrName);
}

static LogicalResult insertCopies(ModuleOp module) {
  OneShotBufferizationOptions options = getOptions();
  OneShotAnalysisState analysis(module, options);
  if (failed(analyzeModuleOp(module, analysis)))
    return failure();
  SmallVector<SharedWrite> writes = findSharedWrites(module, analysis);
  SmallVector<std::pair<OpOperand *, Value>> yields;
  for (OpOperand *operand : findSharedYields(module, analysis))
    yields.emplace_back(operand, operand->get());

  BufferizationState state;
  if (failed(insertTensorCopies(module, analysis, state)))
    return failure();
  // Upstream has now copied some of the yields itself.
  for (auto [operand, tensor] : yields)
    if (operand->get() == tensor)
      writes.push_back({operand, /*needsContents=*/true});
  for (auto [operand, needsContents] : writes) {
    OpBuilder builder(operand->getOwner());
    std::optional<Value> copy = allocateTensorForShapedValue(
        builder, operand->getOwner()->getLoc(), operand->get(), options, state,
        needsContents);
    if (!copy)
      return failure();
    operand->set(*copy);
  }
  return success();
}

namespace {
struct InsertTensorCopiesPass
    : tpal::impl::InsertTensorCopiesPassBase<InsertTensorCopiesPass> {
  static OpPassManager getPreparation(bool isSparse) {
    OpPassManager pm(ModuleOp::getOperationName());
    if (isSparse)
      pm.addPass(createPreSparsificationRewritePass());
    pm.addPass(createEmptyTensorToAllocTensorPass());
    return pm;
  }

  void getDependentDialects(DialectRegistry &registry) const override {
    getPreparation(/*isSparse=*/true).getDependentDialects(registry);
  }

  LogicalResult prepare(ModuleOp module) {
    ConversionShield shield(module);
    OpPassManager preparation = getPreparation(usesSparseTensors(module));
    return runPipeline(preparation, module);
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (!usesTensors(module))
      return;
    module.walk(dropDenseDeallocation);
    module.walk(declareAccesses);
    expandTensorSwitches(module);
    isolateUnrankedTensors(module, getOptions());
    if (failed(prepare(module)) || failed(insertCopies(module)))
      return signalPassFailure();
    module.walk(forgetWritability);
  }
};

struct BufferizePass : tpal::impl::BufferizePassBase<BufferizePass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (!usesTensors(module))
      return;
    ExternalResults externals(module);
    for (auto function : module.getOps<func::FuncOp>())
      for (auto [index, type] : llvm::enumerate(function.getResultTypes()))
        if (isa<TensorType>(type) && !function.isExternal())
          function.setResultAttr(index, kTemporaryAttrName,
                                 UnitAttr::get(&getContext()));

    BufferizationState state;
    if (failed(bufferizeModuleOp(module, getOptions(), state)))
      return signalPassFailure();
    externals.addToPool();
  }
};
} // namespace
