//===- TreeSum.c - The sum of a tree, in serial C -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TreeSum.h"

#include <stdlib.h>

int64_t serialTreeSum(const Tree *tree, int32_t node) {
  if (node < 0)
    return 0;
  return tree->values[node] + serialTreeSum(tree, tree->left[node]) +
         serialTreeSum(tree, tree->right[node]);
}

__attribute__((weak)) int64_t kernel(const Tree *tree, int32_t root) {
  return serialTreeSum(tree, root);
}

static int32_t growTree(Tree *tree, int64_t root, int64_t count) {
  if (count == 0)
    return -1;
  int64_t onLeft = randomBelow(root, count);
  tree->left[root] = growTree(tree, root + 1, onLeft);
  tree->right[root] = growTree(tree, root + 1 + onLeft, count - 1 - onLeft);
  tree->values[root] = root + 1;
  return root;
}

int main(void) {
  int64_t n = readSize();
  Tree tree = {allocate(n, sizeof(int32_t)), allocate(n, sizeof(int32_t)),
               allocate(n, sizeof(int64_t))};
  int32_t root = growTree(&tree, 0, n);
  announceReady();
  while (awaitRun()) {
    int64_t start = nanoseconds();
    stopAndReport(start, kernel(&tree, root));
  }
  free(tree.left);
  free(tree.right);
  free(tree.values);
}
