//===- LoopPlan.cpp - Which loops a linalg op gets ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Analysis/LoopPlan.h"

#include "TPAL/Analysis/Effects.h"
#include "TPAL/Analysis/Footprint.h"
#include "mlir/Analysis/FlatLinearValueConstraints.h"
#include "llvm/ADT/IntEqClasses.h"

using namespace mlir;
using namespace mlir::tpal;
using linalg::LinalgOp;

/// A loop this short, such as one over a filter's taps, does not fill a vector.
constexpr int64_t kShortExtent = 8;

static bool isShort(int64_t extent) {
  return ShapedType::isStatic(extent) && extent < kShortExtent;
}

//===----------------------------------------------------------------------===//
// Dependences
//===----------------------------------------------------------------------===//

/// Returns the dimensions that can be told from the value of `index`, as both
/// can from `d0 * 4 + d1` if d1 stays below 4.
static SmallVector<unsigned> getDecodableDims(AffineExpr index,
                                              ArrayRef<int64_t> extents) {
  SmallVector<int64_t> factors;
  if (failed(getFlattenedAffineExpr(index, extents.size(), 0, &factors)) ||
      factors.size() != extents.size() + 1)
    return {};
  SmallVector<unsigned> dims;
  for (unsigned dim : llvm::seq(extents.size()))
    if (factors[dim] != 0)
      dims.push_back(dim);
  llvm::sort(dims, [&](unsigned lhs, unsigned rhs) {
    return std::abs(factors[lhs]) < std::abs(factors[rhs]);
  });

  int64_t span = 0;
  for (unsigned dim : dims) {
    if (std::abs(factors[dim]) <= span)
      return {};
    if (dim == dims.back())
      break;
    if (ShapedType::isDynamic(extents[dim]))
      return {};
    span += std::abs(factors[dim]) * (extents[dim] - 1);
  }
  return dims;
}

/// Whether iterations that differ in `dim` write different elements of
/// `output`.
static bool separates(LinalgOp op, OpOperand &output, unsigned dim) {
  SmallVector<int64_t> extents = op.getStaticLoopRanges();
  return llvm::any_of(
      op.getMatchingIndexingMap(&output).getResults(), [&](AffineExpr index) {
        return llvm::is_contained(getDecodableDims(index, extents), dim);
      });
}

static bool isReduced(LinalgOp op, OpOperand &output, ArrayRef<unsigned> dims) {
  AffineMap map = op.getMatchingIndexingMap(&output);
  return llvm::none_of(dims,
                       [&](unsigned dim) { return map.isFunctionOfDim(dim); });
}

/// Whether the op also reaches the buffer of an output in some other way, and
/// so may see partial results. Different buffers are taken not to overlap.
static bool revisitsOutput(LinalgOp op) {
  SmallVector<Value> buffers;
  op->walk([&](Operation *nested) {
    for (Value operand : nested->getOperands())
      if (isa<BaseMemRefType>(operand.getType()))
        buffers.push_back(getViewedBuffer(operand));
  });
  return llvm::any_of(op.getDpsInitsMutable(), [&](OpOperand &output) {
    return llvm::count(buffers, getViewedBuffer(output.get())) > 1;
  });
}

//===----------------------------------------------------------------------===//
// Reductions
//===----------------------------------------------------------------------===//

/// Groups the outputs whose new values depend on one another's old ones.
static SmallVector<SmallVector<unsigned>>
groupOutputs(LinalgOp op, ArrayRef<unsigned> outputs) {
  Operation *yield = op.getBlock()->getTerminator();
  llvm::IntEqClasses classes(op.getNumDpsInits());
  for (unsigned output : outputs) {
    SetVector<Value> reached;
    reached.insert(op.getRegionOutputArgs()[output]);
    for (unsigned next = 0; next < reached.size(); ++next) {
      for (OpOperand &use : reached[next].getUses()) {
        if (use.getOwner() == yield)
          classes.join(output, use.getOperandNumber());
        reached.insert_range(use.getOwner()->getResults());
      }
    }
  }
  llvm::MapVector<unsigned, SmallVector<unsigned>> groups;
  for (unsigned output : outputs)
    groups[classes.findLeader(output)].push_back(output);
  return llvm::to_vector(llvm::make_second_range(groups));
}

std::optional<Reductions> tpal::matchReductions(LinalgOp op,
                                                ArrayRef<unsigned> ordered) {
  Operation *yield = op.getBlock()->getTerminator();
  Reductions reductions;
  SmallVector<unsigned> others;
  bool updatesInPlace = false;
  for (auto [number, output] : llvm::enumerate(op.getDpsInitsMutable())) {
    if (!isReduced(op, output, ordered))
      updatesInPlace |= op.payloadUsesValueFromOperand(&output);
    else if (auto accumulation = Accumulation::match(
                 op.getRegionOutputArgs()[number], yield->getOpOperand(number)))
      reductions.accumulations.emplace_back(number, *accumulation);
    else
      others.push_back(number);
  }

  for (const SmallVector<unsigned> &group : groupOutputs(op, others)) {
    SmallVector<BlockArgument> accumulators;
    SmallVector<OpOperand *> updated;
    for (unsigned number : group) {
      accumulators.push_back(op.getRegionOutputArgs()[number]);
      updated.push_back(&yield->getOpOperand(number));
    }
    std::optional<Selection> selection =
        Selection::match(accumulators, updated);
    // After a NaN the body runs again, which must do no harm.
    if (!selection || (selection->excludesNaN() && updatesInPlace))
      return std::nullopt;
    reductions.selections.emplace_back(group, *selection);
  }
  return reductions;
}

static StringRef findObstacle(LinalgOp op, ArrayRef<unsigned> ordered) {
  for (OpOperand &output : op.getDpsInitsMutable())
    if (!isReduced(op, output, ordered) &&
        !llvm::all_of(ordered,
                      [&](unsigned dim) { return separates(op, output, dim); }))
      return "two iterations may write the same element";
  if (revisitsOutput(op))
    return "it may read what earlier iterations wrote";
  if (!matchReductions(op, ordered))
    return "the body is not known to be an associative reduction";
  return {};
}

//===----------------------------------------------------------------------===//
// Memory order
//===----------------------------------------------------------------------===//

/// Returns how many operands a step in `dim` takes to another row.
static unsigned countStridedOperands(LinalgOp op, unsigned dim) {
  return llvm::count_if(op.getIndexingMapsArray(), [&](AffineMap map) {
    return map.getNumResults() > 1 &&
           map.dropResult(map.getNumResults() - 1).isFunctionOfDim(dim);
  });
}

static std::optional<unsigned> chooseInnermost(LinalgOp op,
                                               ArrayRef<unsigned> parallel,
                                               ArrayRef<unsigned> ordered) {
  SmallVector<int64_t> extents = op.getStaticLoopRanges();
  // Fewest strided operands, then a long loop; the reduction wins a tie.
  auto getCost = [&](unsigned dim) {
    return std::pair(countStridedOperands(op, dim), isShort(extents[dim]));
  };
  std::optional<unsigned> best;
  for (unsigned dim : llvm::reverse(parallel))
    if (!isShort(extents[dim]) &&
        getCost(dim) < getCost(best.value_or(ordered.back())))
      best = dim;
  return best;
}

/// Returns an op in the body whose effects could show the order of its runs.
static Operation *findWriter(LinalgOp op, SymbolTableCollection &symbols) {
  Footprint footprint(op, symbols);
  for (const Access &access : footprint.getAccesses())
    if (access.kind != Access::Read)
      return access.getSite();
  return nullptr;
}

LoopPlan::LoopPlan(LinalgOp op, SymbolTableCollection &symbols) {
  if (Operation *effect = findWriter(op, symbols)) {
    llvm::append_range(ordered, llvm::seq(op.getNumLoops()));
    obstacle =
        ("'" + effect->getName().getStringRef() + "' may have side effects")
            .str();
    return;
  }

  // In a wavefront, a dimension is parallel only inside the ones before it.
  bool mayInterchange = !revisitsOutput(op);
  SmallVector<int64_t> extents = op.getStaticLoopRanges();
  for (auto [dim, type] : llvm::enumerate(op.getIteratorTypesArray())) {
    auto isSeparate = [&, dim = dim](OpOperand &output) {
      return separates(op, output, dim);
    };
    bool isParallel = type == utils::IteratorType::parallel &&
                      llvm::all_of(op.getDpsInitsMutable(), isSeparate) &&
                      (ordered.empty() || mayInterchange);
    (isParallel || extents[dim] == 1 ? parallel : ordered).push_back(dim);
  }
  if (ordered.empty())
    return;
  obstacle = findObstacle(op, ordered);
  innermost = chooseInnermost(op, parallel, ordered);
}
