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

#include "TPAL/Analysis/Effects.h"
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

/// Whether the values are equal. The sparsifier computes an index anew for each
/// access.
static bool areEqual(Value lhs, Value rhs) {
  if (lhs == rhs)
    return true;
  Operation *left = lhs.getDefiningOp(), *right = rhs.getDefiningOp();
  return left && right && left->getNumResults() == 1 &&
         left->getNumRegions() == 0 && isMemoryEffectFree(left) &&
         left->getName() == right->getName() &&
         left->getAttrDictionary() == right->getAttrDictionary() &&
         llvm::equal(left->getOperands(), right->getOperands(), areEqual);
}

/// Positions and coordinates may be stored in narrow integers.
static memref::LoadOp getWidenedLoad(Value value) {
  while (isa_and_present<arith::IndexCastOp, arith::ExtUIOp>(
      value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  return value.getDefiningOp<memref::LoadOp>();
}

namespace {
/// Finds the indices that no two iterations of a loop share.
class IndexAnalysis {
public:
  explicit IndexAnalysis(scf::ForOp loop) : loop(loop) {}

  bool isPrivate(Value index) {
    if (index == loop.getInductionVar() || isUniqueCoordinate(index) ||
        isInPrivateSegment(index))
      return true;
    if (auto sum = index.getDefiningOp<arith::AddIOp>())
      return isPrivateSum(sum.getLhs(), sum.getRhs()) ||
             isPrivateSum(sum.getRhs(), sum.getLhs());
    auto product = index.getDefiningOp<arith::MulIOp>();
    return product && getConstantIntValue(product.getRhs()).value_or(0) != 0 &&
           isPrivate(product.getLhs());
  }

private:
  bool isInvariant(Value value) {
    if (loop.isDefinedOutsideOfLoop(value))
      return true;
    Operation *op = value.getDefiningOp();
    return op && op->getNumRegions() == 0 && isMemoryEffectFree(op) &&
           llvm::all_of(op->getOperands(),
                        [&](Value operand) { return isInvariant(operand); });
  }

  /// `private + invariant`, or `private * size + offset` with the offset below
  /// the size.
  bool isPrivateSum(Value base, Value offset) {
    if (isInvariant(offset))
      return isPrivate(base);
    auto product = base.getDefiningOp<arith::MulIOp>();
    scf::ForOp inner = scf::getForInductionVarOwner(offset);
    if (!product || !inner || !isZeroInteger(inner.getLowerBound()))
      return false;
    auto isBlockOf = [&](Value block, Value size) {
      return areEqual(size, inner.getUpperBound()) && isInvariant(size) &&
             isPrivate(block);
    };
    return isBlockOf(product.getLhs(), product.getRhs()) ||
           isBlockOf(product.getRhs(), product.getLhs());
  }

  /// The loop runs over one segment of a level that repeats no coordinate.
  bool isUniqueCoordinate(Value index) {
    memref::LoadOp load = getWidenedLoad(index);
    if (!load)
      return false;
    auto coordinates =
        load.getMemRef().getDefiningOp<sparse_tensor::ToCoordinatesOp>();
    if (!coordinates || load.getIndices().back() != loop.getInductionVar())
      return false;
    auto type = sparse_tensor::getSparseTensorType(coordinates.getTensor());
    return type.isUniqueLvl(coordinates.getLevel()) &&
           !type.isSingletonLvl(coordinates.getLevel());
  }

  /// The segments of different parents are disjoint.
  bool isInPrivateSegment(Value index) {
    scf::ForOp inner = scf::getForInductionVarOwner(index);
    if (!inner)
      return false;
    memref::LoadOp start = getWidenedLoad(inner.getLowerBound());
    return start &&
           start.getMemRef().getDefiningOp<sparse_tensor::ToPositionsOp>() &&
           isPrivate(start.getIndices().back());
  }

  scf::ForOp loop;
};
} // namespace

/// Whether, in some dimension, all of the loop's accesses to the stored buffer
/// have the same private index.
static bool isRaceFree(memref::StoreOp store, scf::ForOp loop) {
  Value buffer = store.getMemRef();
  // A memref of the program's own, written by the kernel's body, may overlap.
  Operation *source = buffer.getDefiningOp();
  if (!source ||
      llvm::none_of(source->getOperandTypes(), llvm::IsaPred<TensorType>))
    return false;

  SmallVector<ValueRange> accesses;
  for (Operation *user : buffer.getUsers()) {
    if (!loop->isAncestor(user))
      continue;
    if (auto load = dyn_cast<memref::LoadOp>(user))
      accesses.push_back(load.getIndices());
    else if (auto other = dyn_cast<memref::StoreOp>(user))
      accesses.push_back(other.getIndices());
    else
      return false;
  }
  return llvm::any_of(llvm::enumerate(store.getIndices()), [&](auto index) {
    return IndexAnalysis(loop).isPrivate(index.value()) &&
           llvm::all_of(accesses, [&](ValueRange indices) {
             return areEqual(indices[index.index()], index.value());
           });
  });
}

/// Makes the loop parallel, or returns why it cannot be.
static StringRef tryToRaise(Operation *op, SymbolTableCollection &symbols) {
  if (op->getAttrOfType<StringAttr>(kOriginAttrName) != "linalg.generic")
    return "it visits a sparse tensor's entries in order";
  if (llvm::any_of(op->getResultTypes(), llvm::IsaPred<TensorType>))
    return "it inserts into a sparse tensor in order";
  auto loop = dyn_cast<scf::ForOp>(op);
  if (!loop)
    return "each step through the coordinates depends on the last";

  Operation *effect =
      findOrderedEffect(loop.getRegion(), symbols, [&](Operation *nested) {
        auto store = dyn_cast<memref::StoreOp>(nested);
        return store && isRaceFree(store, loop);
      });
  if (effect)
    return isa<memref::StoreOp>(effect)
               ? "two iterations may write the same element"
               : "its body may have side effects";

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
    // The loops of a kernel share its location, and often their reason.
    DenseSet<std::pair<Location, StringRef>> reported;
    for (Operation *loop : loops) {
      StringRef obstacle = tryToRaise(loop, symbols);
      if (obstacle.empty())
        ++numRaised;
      else if (reported.insert({loop->getLoc(), obstacle}).second)
        remarkSerial(loop->getLoc()) << obstacle;
    }
  }
};
} // namespace
