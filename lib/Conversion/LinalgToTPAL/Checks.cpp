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

#include "TPAL/Conversion/LinalgToTPAL/Passes.h"

#include "TPAL/Dialect/TPALOps.h"
#include "Utils.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SparseTensor/IR/SparseTensor.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_CHECKINPUTPASS
#define GEN_PASS_DEF_CHECKLOWEREDPASS
#include "TPAL/Conversion/LinalgToTPAL/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;

static bool isAssignment(Attribute reduction) {
  return cast<arith::AtomicRMWKindAttr>(reduction).getValue() ==
         arith::AtomicRMWKind::assign;
}

/// Returns what keeps `op` from being lowered, or an empty string.
static StringRef findUnsupported(Operation *op) {
  return llvm::TypeSwitch<Operation *, StringRef>(op)
      .Case([](affine::AffineParallelOp loop) {
        if (llvm::any_of(loop.getReductions(), isAssignment))
          return "an 'assign' reduction";
        return loop.getNumDims() == 0 ? "no dimensions" : "";
      })
      .Case([](scf::ForallOp loop) {
        return loop.getRank() == 0 ? "no dimensions" : "";
      })
      .Case([](linalg::SoftmaxOp softmax) {
        return tpal::usesSparseTensors(softmax) ? "a sparse operand" : "";
      })
      .Case([](tpal::ParOp par) {
        return sparse_tensor::hasAnySparseResult(par) ? "a sparse result" : "";
      })
      .Default(StringRef());
}

static bool isLowered(Operation *op) {
  static constexpr StringRef inputDialects[] = {
      "affine", "bufferization", "linalg", "sparse_tensor", "tensor"};
  return !llvm::is_contained(inputDialects,
                             op->getName().getDialectNamespace()) &&
         llvm::none_of(op->getOperandTypes(), llvm::IsaPred<TensorType>) &&
         llvm::none_of(op->getResultTypes(), llvm::IsaPred<TensorType>);
}

namespace {
struct CheckInputPass : tpal::impl::CheckInputPassBase<CheckInputPass> {
  void runOnOperation() override {
    markAllAnalysesPreserved();
    getOperation().walk([&](Operation *op) {
      StringRef unsupported = findUnsupported(op);
      if (unsupported.empty())
        return;
      op->emitOpError("cannot be lowered: it has ") << unsupported;
      signalPassFailure();
    });
  }
};

struct CheckLoweredPass : tpal::impl::CheckLoweredPassBase<CheckLoweredPass> {
  void runOnOperation() override {
    markAllAnalysesPreserved();
    getOperation().walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (isLowered(op))
        return WalkResult::advance();
      op->emitOpError("cannot be lowered to loops on memrefs");
      signalPassFailure();
      return WalkResult::interrupt();
    });
  }
};
} // namespace
