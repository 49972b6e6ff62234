//===- Checks.cpp - Report what cannot be lowered -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The first and the last pass of the input pipeline. Without them, an op that
// cannot be lowered would abort an upstream pass, or fail in a later stage with
// a message about something that the user never wrote.
//
//===----------------------------------------------------------------------===//

#include "TPAL/Transforms/Validation/Passes.h"

#include "Checks.h"
#include "TPAL/Analysis/Effects.h"
#include "TPAL/Dialect/IR/TPALOps.h"
#include "TPAL/Transforms/Utils.h"
#include "TPAL/Transforms/Validation/Limits.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SparseTensor/IR/SparseTensor.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_CHECKINPUTPASS
#define GEN_PASS_DEF_CHECKLOWEREDPASS
#include "TPAL/Transforms/Validation/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;

static bool isAssignment(Attribute reduction) {
  return cast<arith::AtomicRMWKindAttr>(reduction).getValue() ==
         arith::AtomicRMWKind::assign;
}

template <typename Predicate>
static bool usesType(Operation *op, Predicate matches) {
  return llvm::any_of(op->getOperandTypes(), matches) ||
         llvm::any_of(op->getResultTypes(), matches);
}

/// Whether a branch yields its own alloca, or a view of one.
static bool yieldsAlloca(Region &branch) {
  return llvm::any_of(branch.front().back().getOperands(), [&](Value value) {
    Value buffer = tpal::getViewedBuffer(value);
    return buffer.getDefiningOp<memref::AllocaOp>() &&
           branch.isAncestor(buffer.getParentRegion());
  });
}

/// The verifier follows a record in the function that allocates it. This does
/// in its handlers, which may only fork into it or hand it to a known function.
static bool losesJoinRecord(Operation *op) {
  auto isRecord = llvm::IsaPred<tpal::JoinRecordType>;
  if (auto address = dyn_cast<func::ConstantOp>(op))
    return llvm::any_of(cast<FunctionType>(address.getType()).getInputs(),
                        isRecord);
  if (!isa<tpal::JrallocOp>(op) && llvm::any_of(op->getResultTypes(), isRecord))
    return true;
  return llvm::any_of(op->getOperandTypes(), isRecord) &&
         !isa<tpal::ForkOp, tpal::JoinOp, tpal::LoopOp, tpal::MarkOp,
              func::CallOp>(op);
}

/// Returns what keeps `op` from being lowered, or an empty string.
static StringRef findUnsupported(Operation *op) {
  if (isa_and_present<ModuleOp>(op->getParentOp()) &&
      isa<CallOpInterface, LoopLikeOpInterface, RegionBranchOpInterface,
          linalg::LinalgOp, tpal::ParOp, tpal::PrpptOp>(op))
    return "no function around it; put it in a 'func.func'";
  if (auto symbol = dyn_cast<SymbolOpInterface>(op);
      symbol && !isa<ModuleOp>(op)) {
    if (symbol.getName().contains('\0'))
      return "a null byte in its name; rename it";
    if (symbol.getName().starts_with("llvm.") && !symbol.isDeclaration() &&
        isa<FunctionOpInterface>(op))
      return "a name that starts with 'llvm.', as only intrinsics may; rename "
             "it";
  }
  if (losesJoinRecord(op))
    return "a join record, which only forks, handlers and direct calls take";
  return llvm::TypeSwitch<Operation *, StringRef>(op)
      .Case([](affine::AffineParallelOp loop) {
        if (llvm::any_of(loop.getReductions(), isAssignment))
          return "an 'assign' reduction; store the value instead";
        return loop.getNumDims() == 0 ? "no dimensions; write its body alone"
                                      : "";
      })
      .Case([](scf::ForallOp loop) {
        return loop.getRank() == 0 ? "no dimensions; write its body alone" : "";
      })
      .Case([](linalg::SoftmaxOp softmax) {
        return tpal::usesSparseTensors(softmax)
                   ? "a sparse operand; convert that to a dense tensor"
                   : "";
      })
      .Case([](sparse_tensor::NewOp read) {
        return read.getType().getRank() < 2
                   ? "one dimension; read a matrix of one row, and reshape that"
                   : "";
      })
      .Case([](sparse_tensor::ExtractIterSpaceOp) {
        return "an iteration space; loop with 'sparse_tensor.foreach'";
      })
      .Case<sparse_tensor::BinaryOp, sparse_tensor::ReduceOp,
            sparse_tensor::SelectOp, sparse_tensor::UnaryOp>(
          [](Operation *scalar) {
            return scalar->getParentOfType<linalg::GenericOp>()
                       ? ""
                       : "no 'linalg.generic' around it; write its body alone";
          })
      .Case([](tpal::ParOp par) {
        if (llvm::any_of(par.getBranches(), yieldsAlloca))
          return "a result that is an alloca, which ends with its branch; use "
                 "'memref.alloc'";
        return sparse_tensor::hasAnySparseResult(par)
                   ? "a sparse result; yield a dense tensor, and convert that"
                   : "";
      })
      .Case<tpal::ForkOp, tpal::JoinOp, tpal::JrallocOp, tpal::LoopOp,
            tpal::MarkOp>([](Operation *task) {
        return usesType(task, llvm::IsaPred<TensorType>)
                   ? "a tensor, where tasks take only memrefs"
                   : "";
      })
      .Default(StringRef());
}

static bool isLowered(Operation *op) {
  static constexpr StringRef inputDialects[] = {
      "affine", "bufferization", "linalg", "sparse_tensor", "tensor"};
  return !llvm::is_contained(inputDialects,
                             op->getName().getDialectNamespace()) &&
         !usesType(op, llvm::IsaPred<TensorType>);
}

/// Returns the float type of a scalar, complex number or container, if any.
static FloatType getFloatType(Type type) {
  type = getElementTypeOrSelf(getElementTypeOrSelf(type));
  if (auto complex = dyn_cast<ComplexType>(type))
    type = complex.getElementType();
  return dyn_cast<FloatType>(type);
}

/// LLVM has no type for `tf32`, and holds a narrow float as an integer.
static LogicalResult checkFloats(Operation *op) {
  SmallVector<Type> types(op->getOperandTypes());
  llvm::append_range(types, op->getResultTypes());
  bool computes = isa<memref::AtomicRMWOp>(op) ||
                  (isa_and_present<complex::ComplexDialect>(op->getDialect()) &&
                   !isa<complex::BitcastOp, complex::ConstantOp,
                        complex::CreateOp, complex::ImOp, complex::ReOp>(op));
  for (FloatType type : llvm::map_range(types, getFloatType)) {
    if (type && type.isTF32())
      return tpal::refuse(op) << "with 'tf32', which no CPU has; use 'f32'";
    if (type && type.getWidth() < 16 && computes)
      return tpal::refuse(op) << "with " << type << "; extend it to 'f32'";
  }
  return success();
}

/// Tensor constants are globals by now.
static LogicalResult checkGlobalSize(memref::GlobalOp global) {
  MemRefType type = global.getType();
  Type element = type.getElementType();
  // Asking the size of any other type may be fatal.
  uint64_t bytes = element.isIntOrIndexOrFloat() || isa<ComplexType>(element)
                       ? DataLayout::closest(global).getTypeSize(element)
                       : uint64_t{1};
  for (uint64_t size : type.getShape())
    bytes = llvm::SaturatingMultiply(bytes, size);
  if (bytes <= tpal::kMaxGlobalBytes)
    return success();
  return emitError(global.getLoc())
         << "a global or constant has more than "
         << (tpal::kMaxGlobalBytes >> 30) << " GiB; allocate it at run time";
}

static LogicalResult checkLowered(Operation *op) {
  if (!isLowered(op))
    return tpal::refuse(op) << "to loops on memrefs; write it with "
                               "'linalg.generic' or 'scf.parallel'";
  if (usesType(op, [](Type type) {
        return isa<MemRefType>(type) && !cast<MemRefType>(type).isStrided();
      }))
    return op->emitOpError("cannot be lowered: it has a memref whose layout is "
                           "not strided; try --normalize-memrefs");
  auto global = dyn_cast<memref::GlobalOp>(op);
  return global ? checkGlobalSize(global) : checkFloats(op);
}

namespace {
struct CheckInputPass : tpal::impl::CheckInputPassBase<CheckInputPass> {
  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<arith::ArithDialect, cf::ControlFlowDialect>();
  }

  void runOnOperation() override {
    if (failed(tpal::checkLimits(getOperation())))
      return signalPassFailure();
    getOperation().walk([&](Operation *op) {
      StringRef unsupported = findUnsupported(op);
      if (!unsupported.empty())
        op->emitOpError("cannot be lowered: it has ") << unsupported;
      if (!unsupported.empty() || failed(tpal::checkSteps(op)))
        signalPassFailure();
    });
  }
};

struct CheckLoweredPass : tpal::impl::CheckLoweredPassBase<CheckLoweredPass> {
  void runOnOperation() override {
    markAllAnalysesPreserved();
    getOperation().walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (succeeded(checkLowered(op)))
        return WalkResult::advance();
      signalPassFailure();
      return WalkResult::interrupt();
    });
  }
};
} // namespace
