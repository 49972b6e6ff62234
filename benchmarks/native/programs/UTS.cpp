//===- UTS.cpp - Unbalanced Tree Search, in parallel ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "UTS.h"
#include "Peer.h"

#include <atomic>

static int64_t countNodes(int64_t levels, const Digest *state, int64_t children,
                          Branching branching) {
  if (levels == 0 || children == 0)
    return serialCountNodes(state, children, branching);
  std::atomic<int64_t> nodes = 1;
  peer::Group group;
  for (int64_t i = 0; i < children; ++i)
    group.run([&, i] {
      Digest child;
      sha1(state, true, i, &child);
      nodes += countNodes(levels - 1, &child, countChildren(&child, branching),
                          branching);
    });
  group.wait();
  return nodes;
}

int64_t kernel(const Digest *root, int64_t children, Branching branching) {
  return peer::enter(
      [=] { return countNodes(peer::cutoff(), root, children, branching); });
}
