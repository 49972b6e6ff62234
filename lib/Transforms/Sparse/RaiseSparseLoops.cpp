//===- RaiseSparseLoops.cpp - Parallel sparse kernels ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// In a transposed CSR product,
//
//   scf.for %i = %c0 to %rows {
//     scf.for %p = pos[%i] to pos[%i + 1] { y[crd[%p]] += val[%p] * x[%i] }
//   }
//
// two rows may hold the same column, but one row holds it only once. So the
// inner loop becomes an scf.parallel, and the outer one gets a remark.
//
// The buffers of a kernel do not overlap: had an input shared the buffer of the
// output, One-Shot Analysis would have copied it.
//
//===----------------------------------------------------------------------===//

#include "TPAL/Transforms/Sparse/Passes.h"

#include "TPAL/Analysis/Dependences.h"
#include "TPAL/Dialect/Analysis/Accumulation.h"
#include "TPAL/Dialect/Transforms/Reductions.h"
#include "TPAL/Transforms/Utils.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SparseTensor/IR/SparseTensorType.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_RAISESPARSELOOPSPASS
#include "TPAL/Transforms/Sparse/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;
using namespace mlir::tpal;

/// On each loop of the sparsifier, the name of the op that it implements.
constexpr StringLiteral kOriginAttrName = "Emitted from";

static Dependences::Order findOrder(memref::LoadOp load, scf::ForOp loop) {
  using Order = Dependences::Order;
  if (load.getMemRef().getDefiningOp<sparse_tensor::ToPositionsOp>())
    return Order::Ascending;
  auto coordinates =
      load.getMemRef().getDefiningOp<sparse_tensor::ToCoordinatesOp>();
  if (!coordinates || load.getIndices().back() != loop.getInductionVar())
    return Order::Unknown;
  // The loop runs over one segment of this level.
  auto type = sparse_tensor::getSparseTensorType(coordinates.getTensor());
  return type.isUniqueLvl(coordinates.getLevel()) &&
                 !type.isSingletonLvl(coordinates.getLevel())
             ? Order::Distinct
             : Order::Unknown;
}

/// A memref of the program's own, written by the kernel's body, may overlap.
static bool isTensorStorage(Value array) {
  Operation *source = array ? array.getDefiningOp() : nullptr;
  return source &&
         llvm::any_of(source->getOperandTypes(), llvm::IsaPred<TensorType>);
}

/// Returns why the iterations of `loop` may race, if they may.
static StringRef findRace(scf::ForOp loop, SymbolTableCollection &symbols,
                          DistinctBuffers &buffers) {
  Footprint footprint(loop, symbols);
  Dependences dependences(footprint, buffers, [&](memref::LoadOp load) {
    return findOrder(load, loop);
  });
  for (const Access &writer : footprint.getAccesses()) {
    if (writer.kind == Access::Read)
      continue;
    if (!isTensorStorage(writer.root))
      return "its body may have side effects";
    for (const Access &other : footprint.getAccesses())
      if (other.root == writer.root && !dependences.areSeparate(writer, other))
        return "two iterations may write the same element";
  }
  return {};
}

/// Makes the loop parallel, or returns why it cannot be.
static StringRef tryToRaise(Operation *op, SymbolTableCollection &symbols,
                            DistinctBuffers &buffers) {
  if (op->getAttrOfType<StringAttr>(kOriginAttrName) != "linalg.generic")
    return "it visits a sparse tensor's entries in order";
  if (llvm::any_of(op->getResultTypes(), llvm::IsaPred<TensorType>))
    return "it inserts into a sparse tensor in order";
  auto loop = dyn_cast<scf::ForOp>(op);
  if (!loop)
    return "each step through the coordinates depends on the last";

  if (StringRef race = findRace(loop, symbols, buffers); !race.empty())
    return race;

  SmallVector<Accumulation> accumulations;
  for (BlockArgument carried : loop.getRegionIterArgs()) {
    std::optional<Accumulation> accumulation =
        Accumulation::match(carried, *loop.getTiedLoopYieldedValue(carried));
    if (!accumulation)
      return "the body is not known to be an associative reduction";
    accumulations.push_back(*accumulation);
  }
  SmallVector<CarriedReduction> reductions;
  for (auto [carried, accumulation] :
       llvm::zip_equal(loop.getRegionIterArgs(), accumulations))
    reductions.push_back(CarriedReduction::of(loop, carried, accumulation));
  convertToParallel(loop, reductions);
  return {};
}

namespace {
struct RaiseSparseLoopsPass
    : tpal::impl::RaiseSparseLoopsPassBase<RaiseSparseLoopsPass> {
  void runOnOperation() override {
    // Outermost first: the proofs for a loop look at the scf.for ops in it.
    SmallVector<Operation *> loops;
    getOperation().walk<WalkOrder::PreOrder>([&](LoopLikeOpInterface loop) {
      if (loop->hasAttrOfType<StringAttr>(kOriginAttrName))
        loops.push_back(loop);
    });

    SymbolTableCollection symbols;
    DistinctBuffers buffers(getOperation(), /*isWholeProgram=*/false);
    // The loops of a kernel share its location, and often their reason.
    DenseSet<std::pair<Location, StringRef>> reported;
    for (Operation *loop : loops) {
      StringRef obstacle = tryToRaise(loop, symbols, buffers);
      if (obstacle.empty())
        ++numRaised;
      else if (reported.insert({loop->getLoc(), obstacle}).second)
        remarkSerial(loop->getLoc()) << obstacle;
    }
  }
};
} // namespace
