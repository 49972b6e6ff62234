//===- TaskMemory.cpp - The stacks and closures of tasks ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Dialect/Analysis/Effort.h"
#include "TPAL/Dialect/Analysis/TaskAnalyses.h"
#include "TPAL/Dialect/IR/TPALOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Interfaces/DataLayoutInterfaces.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::tpal;
using llvm::SaturatingAdd;

static constexpr uint64_t kWord = 8;

namespace {
/// What a type takes once it is lowered, on any 64-bit target, at most.
struct Layout {
  uint64_t size = 0, alignment = 1;

  /// Adds a field, as a struct does.
  void append(Layout field) {
    size = llvm::alignTo(size, field.alignment) + field.size;
    alignment = std::max(alignment, field.alignment);
  }
  uint64_t getPaddedSize() const { return llvm::alignTo(size, alignment); }
};
} // namespace

static Layout getLayout(Type type) {
  auto aligned = [](uint64_t bytes) {
    return Layout{llvm::bit_ceil(bytes), llvm::bit_ceil(bytes)};
  };
  if (type.isIntOrFloat())
    return aligned(llvm::divideCeil(type.getIntOrFloatBitWidth(), 8));
  // Two pointers and an offset, and a size and a stride per dimension.
  if (auto memref = dyn_cast<MemRefType>(type))
    return {(3 + 2 * memref.getRank()) * kWord, kWord};
  if (isa<UnrankedMemRefType>(type))
    return {2 * kWord, kWord};
  if (auto complex = dyn_cast<ComplexType>(type)) {
    Layout part = getLayout(complex.getElementType());
    return {2 * part.size, part.alignment};
  }
  if (auto vector = dyn_cast<VectorType>(type)) {
    // An array of rows, each of them one LLVM vector.
    uint64_t lanes = vector.getRank() ? vector.getShape().back() : 1;
    Layout row = aligned(lanes * getLayout(vector.getElementType()).size);
    return {row.size * (vector.getNumElements() / lanes), row.alignment};
  }
  if (isa<DataLayoutTypeInterface>(type))
    return {DataLayout().getTypeSize(type).getKnownMinValue(), kWord};
  return {kWord, kWord};
}

//===----------------------------------------------------------------------===//
// Stack size
//===----------------------------------------------------------------------===//

/// A return address and the registers that a callee saves.
static constexpr uint64_t kCallBytes = 8 * kWord;

/// Whether `op` may be lowered to a call of code that is not in the module.
/// That is assumed of any dialect that is not known to need no library.
static bool mayCallLibrary(Operation *op) {
  static constexpr StringRef kSelfContained[] = {
      "affine", "arith", "builtin", "cf", "func",  "index",
      "memref", "scf",   "tpal",    "ub", "vector"};
  return !llvm::is_contained(kSelfContained,
                             op->getName().getDialectNamespace()) ||
         isLibraryMath(op) || op->getName().getStringRef() == "vector.print" ||
         isa<memref::AllocOp, memref::ReallocOp, memref::DeallocOp,
             memref::CopyOp>(op);
}

/// Whether what `op` allocates may pile up as a loop goes round.
static bool mayAccumulate(Operation *op) {
  for (; !isa<FunctionOpInterface>(op); op = op->getParentOp()) {
    Operation *parent = op->getParentOp();
    if (op->getBlock()->isReachable(op->getBlock()))
      return true;
    // An iteration releases its allocas unless it can pass them on.
    if (isa<LoopLikeOpInterface>(parent))
      return !parent->hasTrait<OpTrait::AutomaticAllocationScope>() ||
             !llvm::all_of(parent->getResultTypes(), [](Type type) {
               return type.isIntOrIndexOrFloat() || isa<VectorType>(type);
             });
  }
  return false;
}

/// Returns the bytes that `op` allocates on the stack, if that has a bound.
static std::optional<uint64_t> getAllocatedBytes(Operation *op) {
  // An unranked memref has a descriptor on the stack, of any size.
  if (llvm::any_of(op->getResultTypes(), llvm::IsaPred<UnrankedMemRefType>))
    return std::nullopt;
  auto alloca = dyn_cast<memref::AllocaOp>(op);
  if (!alloca)
    return 0;
  MemRefType type = alloca.getType();
  if (!type.hasStaticShape() || !type.getLayout().isIdentity() ||
      mayAccumulate(op))
    return std::nullopt;
  return llvm::SaturatingMultiplyAdd<uint64_t>(
      type.getNumElements(), getLayout(type.getElementType()).size,
      alloca.getAlignment().value_or(0));
}

StackSizeAnalysis::StackSizeAnalysis(Operation *module,
                                     AnalysisManager &manager)
    : graph(manager.getAnalysis<TaskGraph>()) {
  for (FunctionOpInterface function : graph.getBottomUpOrder()) {
    StackSize stack = estimate(function.getFunctionBody());
    functionStacks[function] = stack;
  }
}

StackSize StackSizeAnalysis::estimateCallee(Operation *op) const {
  if (graph.isRecursive(op))
    return {0, StackSize::Kind::Recursive};
  if (FunctionOpInterface callee = graph.getCallee(op))
    return functionStacks.lookup(callee);
  if (TaskGraph::invokes(op) || mayCallLibrary(op))
    return {0, StackSize::Kind::Unknown};
  return {};
}

StackSize StackSizeAnalysis::estimate(Region &region) const {
  uint64_t frame = kCallBytes;
  // Any value may be spilled.
  auto addSlots = [&](TypeRange types) {
    for (Type type : types)
      frame = SaturatingAdd(frame, getLayout(type).size);
  };
  region.walk([&](Block *block) { addSlots(block->getArgumentTypes()); });

  StackSize stack;
  region.walk([&](Operation *op) {
    addSlots(op->getResultTypes());
    stack.cover(estimateCallee(op));
    if (std::optional<uint64_t> bytes = getAllocatedBytes(op))
      frame = SaturatingAdd(frame, *bytes);
    else
      stack.cover({0, StackSize::Kind::Unknown});
  });
  stack.bytes = SaturatingAdd(stack.bytes, frame);
  return stack;
}

StackSize StackSizeAnalysis::estimate(const TaskContext &context) const {
  StackSize stack;
  for (const TaskSite &site : context.sites) {
    if (site.body)
      stack.cover(estimate(*site.body));
    // A fork's callee, or a handler and all that it forks.
    stack.cover(estimateCallee(site.op));
    if (FunctionOpInterface callee = graph.getCallee(site.op))
      stack.cover(functionStacks.lookup(callee));
  }
  return stack;
}

//===----------------------------------------------------------------------===//
// Closure size
//===----------------------------------------------------------------------===//

uint64_t ClosureSizeAnalysis::getForkSize(Operation *fork) {
  Layout closure;
  for (Type type : cast<ForkOp>(fork).getRecord().getType().getPartials())
    closure.append(getLayout(type));
  for (Value operand : cast<ForkOp>(fork).getCalleeOperands())
    closure.append(getLayout(operand.getType()));
  return closure.getPaddedSize();
}

/// Predicts the closure that outlining gives a loop's body or a branch.
static uint64_t predictSize(const TaskSite &site) {
  Layout closure;
  SetVector<Value> captures;
  getUsedValuesDefinedAbove(*site.body, *site.body, captures);
  for (Value result : site.body->front().getTerminator()->getOperands())
    closure.append(getLayout(result.getType()));

  SmallVector<LoopRange> ranges = getLoopRanges(site.op);
  for (const LoopRange &range : ranges)
    captures.insert_range(ArrayRef<Value>{range.lower, range.step});
  // The task's range, and each dimension's trips, strip length and strips.
  if (!ranges.empty())
    closure.append({(2 + 3 * ranges.size()) * kWord, kWord});

  // Constants are copied, not captured.
  for (Value value : captures) {
    Operation *op = value.getDefiningOp();
    if (!op || !(op->hasTrait<OpTrait::ConstantLike>() ||
                 isa<memref::GetGlobalOp>(op)))
      closure.append(getLayout(value.getType()));
  }
  return closure.getPaddedSize();
}

uint64_t ClosureSizeAnalysis::estimate(const TaskContext &context) const {
  uint64_t bytes = 0;
  for (Operation *fork : context.splits)
    bytes = std::max(bytes, getForkSize(fork));
  for (const TaskSite &site : context.sites) {
    if (isa<ForkOp>(site.op))
      bytes = std::max(bytes, getForkSize(site.op));
    else if (isa<scf::ParallelOp, ParOp>(site.op))
      bytes = std::max(bytes, predictSize(site));
  }
  return bytes;
}
