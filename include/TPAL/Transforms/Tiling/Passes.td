//===- Passes.td - Tiles for caches and registers ----------*- tablegen -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_TRANSFORMS_TILING_PASSES_TD
#define TPAL_TRANSFORMS_TILING_PASSES_TD

include "mlir/Pass/PassBase.td"

def FuseRowsPass : Pass<"tpal-fuse-rows", "::mlir::ModuleOp"> {
  let summary = "Run chains of row-wise ops on a few rows at a time";
  let description = [{
    Finds the ops on tensors that reduce rows and then read them again, as a
    softmax or a normalisation does. Tiles the last op of such a chain into an
    `scf.forall` over groups of rows that fit the first-level cache, and fuses
    the others into it. Their results then never exist in full.

    An op joins a chain only if nothing else uses its result, so no element is
    computed twice. Contractions are left to `tpal-tile-contractions`.
  }];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
    "::mlir::scf::SCFDialect", "::mlir::tensor::TensorDialect"
  ];
  let statistics = [Statistic<"numChains", "chains", "Chains fused">];
}

def TileContractionsPass
    : Pass<"tpal-tile-contractions", "::mlir::ModuleOp"> {
  let summary = "Tile matrix products and convolutions for caches and registers";
  let description = [{
    Tiles each reduction whose inputs are shared either by the rows or by the
    columns of its output: matrix products of any layout and element type,
    batched or not, convolutions, and generic ops of that form.

    Blocks of the output become an `scf.parallel`. A block copies the inputs of
    one cache line of columns to a dense panel on the stack, and a second
    `scf.parallel` runs over its tiles of four rows. That one is marked
    `tpal.register_tiles`, for `tpal-vectorize-tiles`. Each result sees its
    terms in the serial order, and a remark names the dimensions that are thus
    serial.

    An op with fewer than four rows, four columns or eight tiles is left as it
    is; with dynamic shapes, that is tested at run time. So is one that may read
    its output, or whose body has more than cheap arithmetic on scalars.
  }];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
    "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect",
    "::mlir::vector::VectorDialect"
  ];
  let statistics = [Statistic<"numTiled", "tiled", "Ops tiled">];
}

def VectorizeTilesPass : Pass<"tpal-vectorize-tiles", "::mlir::ModuleOp"> {
  let summary = "Keep the tiles of contractions in vector registers";
  let description = [{
    Vectorises the linalg ops in each loop marked `tpal.register_tiles`, hoists
    the tile's loads and stores out of the reduction, and removes the mark. The
    arithmetic keeps its flags, so a product and a sum are fused only if they
    have `fastmath<contract>`.
  }];
  let dependentDialects = [
    "::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
    "::mlir::ub::UBDialect", "::mlir::vector::VectorDialect"
  ];
}

#endif // TPAL_TRANSFORMS_TILING_PASSES_TD
