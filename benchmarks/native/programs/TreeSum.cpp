//===- TreeSum.cpp - The sum of a tree, in parallel -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TreeSum.h"
#include "Peer.h"

static int64_t treeSum(int64_t levels, const Tree *tree, int32_t node) {
  if (levels == 0 || node < 0)
    return serialTreeSum(tree, node);
  int64_t a, b;
  peer::invoke([&] { a = treeSum(levels - 1, tree, tree->left[node]); },
               [&] { b = treeSum(levels - 1, tree, tree->right[node]); });
  return tree->values[node] + a + b;
}

int64_t kernel(const Tree *tree, int32_t root) {
  return peer::enter([=] { return treeSum(peer::cutoff(), tree, root); });
}
