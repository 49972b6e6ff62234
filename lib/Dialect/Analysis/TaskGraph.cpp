//===- TaskGraph.cpp - The call graph, with forks -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TPAL/Dialect/Analysis/TaskGraph.h"

#include "TPAL/Dialect/IR/TPALOps.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::tpal;

namespace {
struct Node {
  FunctionOpInterface function;
  /// The ops that invoke a function with a body, and the nodes of those.
  SmallVector<Operation *> sites;
  SmallVector<Node *> targets;
};
} // namespace

template <>
struct llvm::GraphTraits<Node *> {
  using NodeRef = Node *;
  using ChildIteratorType = Node **;
  static Node *getEntryNode(Node *root) { return root; }
  // NOLINTBEGIN(readability-identifier-naming)
  static Node **child_begin(Node *node) { return node->targets.begin(); }
  static Node **child_end(Node *node) { return node->targets.end(); }
  // NOLINTEND(readability-identifier-naming)
};

/// Returns the name of what `op` has run; null if nothing, or if it is
/// indirect.
static SymbolRefAttr getInvokedName(Operation *op) {
  return llvm::TypeSwitch<Operation *, SymbolRefAttr>(op)
      .Case<LoopOp, MarkOp>([](auto latent) { return latent.getHandlerAttr(); })
      .Case([](ForkOp fork) { return fork.getCalleeAttr(); })
      .Case([](JrallocOp allocation) { return allocation.getCombinerAttr(); })
      .Case([](CallOpInterface call) {
        return dyn_cast<SymbolRefAttr>(call.getCallableForCallee());
      })
      .Default(SymbolRefAttr());
}

bool TaskGraph::invokes(Operation *op) {
  return isa<CallOpInterface>(op) || getInvokedName(op);
}

TaskGraph::TaskGraph(Operation *module) {
  llvm::MapVector<Operation *, Node> nodes;
  module->walk([&](FunctionOpInterface function) {
    if (!function.isExternal())
      nodes[function].function = function;
  });

  // The root reaches every function, and none reaches it.
  Node root;
  SymbolTableCollection symbols;
  for (Node &node : llvm::make_second_range(nodes)) {
    root.targets.push_back(&node);
    node.function.walk([&](Operation *op) {
      SymbolRefAttr name = getInvokedName(op);
      auto *target = nodes.find(name ? symbols.lookupNearestSymbolFrom(op, name)
                                     : nullptr);
      if (target == nodes.end())
        return;
      callees[op] = target->second.function;
      node.sites.push_back(op);
      node.targets.push_back(&target->second);
    });
  }

  for (auto component = llvm::scc_begin(&root); component->front() != &root;
       ++component) {
    SmallPtrSet<Node *, 4> members(llvm::from_range, *component);
    for (Node *node : *component) {
      order.push_back(node->function);
      for (auto [site, target] : llvm::zip_equal(node->sites, node->targets))
        if (members.contains(target))
          recursive.insert(site);
    }
  }
}
