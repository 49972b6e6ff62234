//===- AttachDescriptor.cpp - From analyses to settings -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// As in the paper, a module counts as recursive only if all of its contexts
// are, since expecting tasks that never come starves workers; and sizes are
// maxima.
//
//===----------------------------------------------------------------------===//

#include "TPAL/Dialect/Analysis/TaskAnalyses.h"
#include "TPAL/Dialect/IR/TPALOps.h"
#include "TPAL/Dialect/Transforms/Passes.h"
#include "mlir/IR/BuiltinOps.h"
#include "tpal/abi.h"

namespace mlir::tpal {
#define GEN_PASS_DEF_ATTACHDESCRIPTORPASS
#include "TPAL/Dialect/Transforms/Passes.h.inc"
} // namespace mlir::tpal

using namespace mlir;
using namespace mlir::tpal;

/// A stolen task of a recursion makes more, so few need be on offer; one beat
/// queues at most four. A loop gets the paper's capacity.
static constexpr uint64_t kRecursiveCapacity = 16;
static constexpr uint64_t kLoopCapacity = 128;

/// The paper's rule: with more recursive calls than this, neighbours in a deque
/// are mostly siblings of one size, and the newest has the warmest data.
static constexpr unsigned kWideRecursion = 5;

/// A range can be halved this often. That bounds the tasks that a loop has
/// stolen from it, and how deep its pieces nest when a join helps with them.
static constexpr uint64_t kMaxHalvings = 64;

/// A recursion can have a stolen task at every level; this is a guess.
static constexpr uint64_t kRecursiveStolenTasks = 256;

/// Room for the runtime's frames and a signal's, beside the program's.
static constexpr uint64_t kBaseStackKb = 256;

/// The least that the runtime takes a full stack to be.
static constexpr uint64_t kFullStackKb = 8192;

/// The frames of promotions and joins make each level of a recursion up to this
/// many times larger. Only the pages that are touched cost memory.
static constexpr uint64_t kRecursiveFullStacks = 4;

/// Returns `stack_kb` and `full_stacks`.
static std::pair<uint64_t, uint64_t> chooseStack(StackSize stack) {
  // Doubled for the copies of a body, and for what lowering adds to a frame.
  uint64_t frameKb = 2 * llvm::divideCeil(stack.bytes, 1024);
  uint64_t nestedKb = kBaseStackKb + kMaxHalvings * frameKb;
  if (stack.kind == StackSize::Kind::Bounded && nestedKb < kFullStackKb)
    return {nestedKb, 0};
  // Large allocas are released before a join, so they do not nest.
  return {frameKb < kBaseStackKb
              ? 0
              : std::min<uint64_t>(frameKb, TPAL_MAX_STACK_KB),
          stack.kind == StackSize::Kind::Recursive ? kRecursiveFullStacks : 1};
}

static DescriptorAttr aggregate(MLIRContext *context,
                                ArrayRef<TaskProperties> table) {
  unsigned leastRho = table.front().rho, mostRho = 0;
  uint64_t closure = 0;
  StackSize stack;
  for (const TaskProperties &row : table) {
    leastRho = std::min(leastRho, row.rho);
    mostRho = std::max(mostRho, row.rho);
    closure = std::max(closure, row.closure);
    stack.cover(row.stack);
  }

  uint64_t capacity = leastRho > 0 ? kRecursiveCapacity : kLoopCapacity;
  auto [stackKb, fullStacks] = chooseStack(stack);
  return DescriptorAttr::get(
      context, kDefaultStripEffort, kDefaultSerialEffort,
      std::min<uint64_t>(closure, TPAL_MAX_CLOSURE_BYTES), capacity,
      leastRho > kWideRecursion ? DequePolicy::Newest : DequePolicy::Oldest,
      capacity + (mostRho > 0 ? kRecursiveStolenTasks : kMaxHalvings), stackKb,
      fullStacks);
}

namespace {
struct AttachDescriptorPass
    : tpal::impl::AttachDescriptorPassBase<AttachDescriptorPass> {
  void runOnOperation() override {
    markAllAnalysesPreserved();
    ModuleOp module = getOperation();
    if (DescriptorAttr::lookup(module))
      return;
    SmallVector<TaskProperties> table = analyzeTasks(getAnalysisManager());
    if (!table.empty())
      module->setAttr(DescriptorAttr::name, aggregate(&getContext(), table));
  }
};
} // namespace
