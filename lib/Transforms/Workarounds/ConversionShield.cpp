//===- ConversionShield.cpp - Sparse conversions that must stay -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Transforms/Workarounds/ConversionShield.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/Dialect/SparseTensor/IR/SparseTensor.h"

using namespace mlir;
using namespace mlir::tpal;
using bufferization::DeallocTensorOp;

constexpr StringLiteral kShieldAttrName = "tpal.shield";

// The rewrite leaves a producer alone if its result has a second use.
ConversionShield::ConversionShield(Operation *root) : root(root) {
  root->walk([](sparse_tensor::ConvertOp conversion) {
    auto producer = conversion.getSource().getDefiningOp<linalg::LinalgOp>();
    if (!producer || (sparse_tensor::hasAnySparseOperand(producer) &&
                      conversion.getSource().getType() ==
                          conversion.getType().dropEncoding()))
      return;
    OpBuilder builder(conversion->getNextNode());
    DeallocTensorOp::create(builder, conversion.getLoc(),
                            conversion.getSource())
        ->setAttr(kShieldAttrName, builder.getUnitAttr());
  });
}

ConversionShield::~ConversionShield() {
  root->walk([](DeallocTensorOp use) {
    if (use->hasAttr(kShieldAttrName))
      use.erase();
  });
}
