//===- CheckLimits.cpp - Refuse what would take for ever ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Checks.h"

#include "TPAL/Dialect/IR/TPALOps.h"
#include "TPAL/Transforms/Validation/Limits.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace mlir;
using namespace mlir::tpal;

static std::string describeExcess(const Twine &what, uint64_t limit,
                                  const Twine &unit) {
  return (what + " more than " + Twine(limit) + " " + unit).str();
}

/// Returns the product of the static sizes, unless that overflows.
static std::optional<int64_t> countElements(ShapedType type) {
  std::optional<int64_t> count = 1;
  for (int64_t size : type.getShape())
    if (count && ShapedType::isStatic(size))
      count = llvm::checkedMul(*count, size);
  return count;
}

/// Returns how `type` is too large, or an empty string.
static std::string findExcess(Type type) {
  if (type.isInteger() && type.getIntOrFloatBitWidth() > kMaxIntegerWidth)
    return describeExcess("an integer has", kMaxIntegerWidth, "bits");
  auto shaped = dyn_cast<ShapedType>(type);
  if (!shaped || !shaped.hasRank())
    return "";
  if (shaped.getRank() > kMaxRank)
    return describeExcess("a type has", kMaxRank, "dimensions");
  std::optional<int64_t> count = countElements(shaped);
  if (!count)
    return "a type has more elements than an index can count";
  if (isa<VectorType>(type) && *count > kMaxVectorElements)
    return describeExcess("a vector has", kMaxVectorElements, "elements");
  return findExcess(shaped.getElementType());
}

static LogicalResult checkNested(Operation *op, unsigned regions,
                                 unsigned loops) {
  loops += isa<LoopLikeOpInterface, ParOp>(op);
  if (loops > kMaxLoopDepth)
    return emitError(op->getLoc(), describeExcess("loops and forks nest",
                                                  kMaxLoopDepth, "deep"));
  if (regions > kMaxRegionDepth && op->getNumRegions() != 0)
    return emitError(op->getLoc(),
                     describeExcess("regions nest", kMaxRegionDepth, "deep"));

  auto check = [](ValueRange values) -> LogicalResult {
    for (Value value : values)
      if (std::string excess = findExcess(value.getType()); !excess.empty())
        return emitError(value.getLoc(), excess);
    return success();
  };
  for (Region &region : op->getRegions()) {
    for (Block &block : region) {
      if (failed(check(block.getArguments())))
        return failure();
      for (Operation &nested : block)
        if (failed(checkNested(&nested, regions + 1, loops)))
          return failure();
    }
  }
  return check(op->getResults());
}

LogicalResult tpal::checkLimits(Operation *root) {
  return checkNested(root, /*regions=*/0, /*loops=*/0);
}
