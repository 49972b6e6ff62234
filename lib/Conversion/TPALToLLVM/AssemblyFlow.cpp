//===- AssemblyFlow.cpp - Control flow in assembly ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "AssemblyFlow.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SCCIterator.h"

using namespace mlir;
using namespace mlir::tpal;

/// Any block of a loop may have to save all its registers, so compile time
/// grows with the product of the two. Beyond this, only its inner loops count.
static constexpr size_t kMaxLoopSize = 1024;
static constexpr unsigned kMaxOpenedDepth = 8;
/// A page takes no further block or loop once it has so many instructions.
static constexpr size_t kPageSize = 256;

/// Returns the target of a jump, or null for another instruction.
static Attribute getJumpTarget(Operation &instruction) {
  if (auto jump = dyn_cast<AsmJumpOp>(instruction))
    return jump.getTarget();
  auto branch = dyn_cast<AsmIfJumpOp>(instruction);
  return branch ? branch.getTarget() : nullptr;
}

/// Whether `name` says where to go on leaving a loop. It need not be set while
/// the loop runs, so it is checked on the way out.
static bool isReadOnLeaving(Operation &instruction, StringAttr name) {
  return isa<AsmJoinOp>(instruction) || getJumpTarget(instruction) == name;
}

namespace {
/// A block and those that it jumps to, or else a root that leads to all.
struct JumpNode {
  AsmBlockOp block;
  SmallVector<const JumpNode *, 2> successors;
};
} // namespace

template <>
struct llvm::GraphTraits<const JumpNode *> {
  using NodeRef = const JumpNode *;
  using ChildIteratorType = const NodeRef *;
  // NOLINTBEGIN(readability-identifier-naming)
  static NodeRef getEntryNode(NodeRef root) { return root; }
  static auto child_begin(NodeRef node) { return node->successors.begin(); }
  static auto child_end(NodeRef node) { return node->successors.end(); }
  // NOLINTEND(readability-identifier-naming)
};

/// Returns the root, and then a node for each block. Jumps from the blocks that
/// `isLeaf` accepts are left out.
static std::vector<JumpNode> buildGraph(const AssemblyTables &tables,
                                        function_ref<bool(AsmBlockOp)> isLeaf) {
  std::vector<JumpNode> nodes(tables.getBlocks().size() + 1);
  for (AsmBlockOp block : tables.getBlocks()) {
    JumpNode &node = nodes[tables.getNumber(block)];
    node.block = block;
    nodes.front().successors.push_back(&node);
    if (isLeaf(block))
      continue;
    for (Operation &instruction : *block.getBody())
      if (AsmBlockOp target = tables.lookup(getJumpTarget(instruction)))
        node.successors.push_back(&nodes[tables.getNumber(target)]);
  }
  return nodes;
}

/// Returns the targets of the back edges of a depth-first search.
static SmallVector<AsmBlockOp> findHeaders(ArrayRef<JumpNode> nodes) {
  SmallVector<AsmBlockOp> headers;
  DenseSet<const JumpNode *> left;
  for (const JumpNode *node : llvm::post_order(&nodes.front())) {
    for (const JumpNode *successor : node->successors)
      if (!left.contains(successor))
        headers.push_back(successor->block);
    left.insert(node);
  }
  return headers;
}

AssemblyFlow::AssemblyFlow(const AssemblyTables &tables, bool isSerial)
    : tables(tables), facts(tables.getBlocks().size()) {
  findEntries();
  findLoops();
  for (const AssemblyLoop &loop : loops)
    findNeeds(loop);
  if (!isSerial)
    findHaltTests();
  fillPages();
}

void AssemblyFlow::findEntries() {
  entries.insert(tables.getBlocks().front());
  auto note = [&](Attribute operand) {
    if (AsmBlockOp block = tables.lookup(operand))
      entries.insert(block);
  };
  for (AsmBlockOp block : tables.getBlocks()) {
    note(block.getCombinerAttr());
    for (Operation &instruction : *block.getBody())
      if (isa<AsmMoveOp, AsmJrallocOp, AsmForkOp>(instruction))
        for (AsmRead read : getAsmReads(&instruction))
          note(read.operand);
  }
}

/// Returns the strongly connected parts of a graph. Each ends with the block by
/// which it was entered.
static std::vector<AssemblyLoop> findCycles(ArrayRef<JumpNode> nodes) {
  std::vector<AssemblyLoop> loops;
  for (auto part = llvm::scc_begin(&nodes.front()); !part.isAtEnd(); ++part) {
    if (!part.hasCycle())
      continue;
    AssemblyLoop &loop = loops.emplace_back();
    for (const JumpNode *node : *part) {
      loop.blocks.push_back(node->block);
      for (Operation &instruction : *loop.blocks.back().getBody()) {
        for (AsmRead read : getAsmReads(&instruction))
          if (auto name = dyn_cast<StringAttr>(read.operand))
            loop.registers.insert(name);
        if (StringAttr name = getAsmDestination(&instruction))
          loop.written.insert(name);
      }
    }
    loop.registers.insert_range(loop.written);
  }
  return loops;
}

void AssemblyFlow::findLoops() {
  // A loop that is too large is opened at its entry, to find those within it.
  DenseSet<Operation *> opened;
  std::vector<JumpNode> nodes;
  for (unsigned depth = 1;; ++depth) {
    nodes = buildGraph(
        tables, [&](AsmBlockOp block) { return opened.contains(block); });
    loops = findCycles(nodes);
    size_t before = opened.size();
    for (const AssemblyLoop &loop : loops)
      if (loop.blocks.size() * loop.registers.size() > kMaxLoopSize)
        opened.insert_range(
            ArrayRef(loop.blocks)
                .take_back(depth < kMaxOpenedDepth ? 1 : loop.blocks.size()));
    if (opened.size() == before)
      break;
  }
  for (AsmBlockOp header : findHeaders(nodes))
    edit(header).isHeader = true;
  for (const AssemblyLoop &loop : loops)
    for (AsmBlockOp block : loop.blocks)
      edit(block).loop = &loop;
}

// A backward analysis, in which needs only ever narrow.
void AssemblyFlow::findNeeds(const AssemblyLoop &loop) {
  auto narrow = [](RegisterKinds &kinds, const RegisterKinds &by) {
    bool changed = false;
    for (auto [name, allowed] : by)
      changed |= kinds.narrow(name, allowed);
    return changed;
  };
  for (bool changed = true; std::exchange(changed, false);) {
    for (AsmBlockOp block : loop.blocks) {
      RegisterKinds needs;
      for (Operation &instruction : llvm::reverse(*block.getBody())) {
        AsmBlockOp target = tables.lookup(getJumpTarget(instruction));
        if (target && get(target).loop == &loop)
          narrow(needs, get(target).needs);
        AsmKinds passedOn = TPAL_ASM_ANY_KIND;
        if (StringAttr name = getAsmDestination(&instruction)) {
          if (isa<AsmMoveOp>(instruction))
            passedOn = needs.get(name);
          needs.set(name, TPAL_ASM_ANY_KIND);
        }
        for (auto [operand, wanted] : getAsmReads(&instruction))
          if (auto name = dyn_cast<StringAttr>(operand);
              name && !isReadOnLeaving(instruction, name))
            needs.narrow(name, wanted & passedOn);
      }
      changed |= narrow(edit(block).needs, needs);
    }
  }
}

void AssemblyFlow::findHaltTests() {
  auto forks = [](AsmBlockOp block) {
    return !block.getOps<AsmForkOp>().empty();
  };
  SetVector<AsmBlockOp> live =
      findNamedBlocks(tables.getBlocks().front(), tables.getLabels());
  SmallVector<AsmBlockOp> roots = llvm::filter_to_vector(live, forks);
  if (roots.empty())
    return;
  llvm::append_range(roots, llvm::drop_begin(entries));
  SetVector<AsmBlockOp> concurrent = findNamedBlocks(roots, tables.getLabels());
  for (AsmBlockOp header : findHeaders(buildGraph(
           tables, [](AsmBlockOp block) { return !!block.getHandler(); })))
    edit(header).looksForHalt = concurrent.contains(header);
}

void AssemblyFlow::fillPages() {
  DenseSet<const AssemblyLoop *> placed;
  size_t size = kPageSize;
  for (const AsmBlockOp &block : tables.getBlocks()) {
    const AssemblyLoop *loop = get(block).loop;
    if (loop && !placed.insert(loop).second)
      continue;
    if (size >= kPageSize) {
      pages.emplace_back();
      size = 0;
    }
    for (AsmBlockOp member : loop ? ArrayRef(loop->blocks) : ArrayRef(block)) {
      edit(member).page = pages.size() - 1;
      size += member.getBody()->getOperations().size();
    }
  }

  for (AsmBlockOp entry : entries)
    pages[get(entry).page].entries.insert(entry);
  for (AsmBlockOp block : tables.getBlocks()) {
    pages[get(block).page].blocks.push_back(block);
    auto noteJump = [&](Attribute label) {
      AsmBlockOp target = tables.lookup(label);
      if (target && get(target).page != get(block).page)
        pages[get(target).page].entries.insert(target);
    };
    noteJump(block.getHandlerAttr());
    for (Operation &instruction : *block.getBody())
      noteJump(getJumpTarget(instruction));
  }
}
