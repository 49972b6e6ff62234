//===- WidenExponents.cpp - Powers that LLVM's intrinsic lacks ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Upstream lowers every math.fpowi to llvm.powi, whose exponent must be one
// i32. So a narrower scalar becomes that, and any other exponent gets at least
// 64 bits, which leaves its op to `convert-math-to-funcs`.
//
//===----------------------------------------------------------------------===//

#include "TPAL/Transforms/Workarounds/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_WIDENEXPONENTSPASS
#include "TPAL/Transforms/Workarounds/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;

namespace {
struct WidenExponentsPass
    : tpal::impl::WidenExponentsPassBase<WidenExponentsPass> {
  void runOnOperation() override {
    getOperation()->walk([](math::FPowIOp power) {
      ImplicitLocOpBuilder builder(power.getLoc(), power);
      Value exponent = power.getRhs();
      Type element = getElementTypeOrSelf(exponent);
      auto lanes = dyn_cast<VectorType>(exponent.getType());
      unsigned width = lanes || element.isIndex() ? 64 : 32;
      Type wide = builder.getIntegerType(width);
      if (lanes)
        wide = lanes.clone(wide);
      if (element.isIndex())
        exponent = arith::IndexCastOp::create(builder, wide, exponent);
      else if (element.getIntOrFloatBitWidth() < width)
        exponent = arith::ExtSIOp::create(builder, wide, exponent);
      power.getRhsMutable().set(exponent);
    });
  }
};
} // namespace
