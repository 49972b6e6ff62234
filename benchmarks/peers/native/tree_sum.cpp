//===- tree_sum.cpp - The sum of a tree -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "support/Peer.h"

struct Tree {
  std::span<int32_t> left, right;
  std::span<int64_t> values;
};

static int64_t sum(auto tasks, const Tree *tree, int32_t node) {
  if (node < 0)
    return 0;
  int64_t own = tree->values[node];
  auto [a, b] = tasks.invoke(
      [=](auto tasks) { return sum(tasks, tree, tree->left[node]); },
      [=](auto tasks) { return sum(tasks, tree, tree->right[node]); });
  return own + a + b;
}

static int32_t grow(const Tree &tree, int64_t root, int64_t count) {
  if (count == 0)
    return -1;
  int64_t onLeft = randomBelow(root, count);
  tree.left[root] = grow(tree, root + 1, onLeft);
  tree.right[root] = grow(tree, root + 1 + onLeft, count - 1 - onLeft);
  tree.values[root] = root + 1;
  return root;
}

int main() {
  int64_t n = readSize();
  Tree tree = {allocate<int32_t>(n), allocate<int32_t>(n),
               allocate<int64_t>(n)};
  int32_t root = grow(tree, 0, n);
  auto kernel = [&](auto tasks) { return sum(tasks, &tree, root); };
  serve([=] { return recurse(kernel); });
}
