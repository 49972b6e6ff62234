//===- MarkChainTest.cpp - Finding the oldest mark ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "scheduler/MarkChain.h"
#include "scheduler/Random.h"

#include "gtest/gtest.h"

#include <vector>

using namespace tpal;

namespace {
struct Mark : tpal_mark {
  unsigned latent;
};
} // namespace

/// Writes the fields that generated code does, over whatever the frame held.
static void enter(Mark &mark, tpal_mark *older, unsigned latent) {
  mark.older = reinterpret_cast<uintptr_t>(older);
  mark.latent = latent;
}

/// Does as a beat does. `asked` counts the marks that it had to look at.
static Mark *findOldest(MarkChain &chain, tpal_mark *newest, size_t &asked) {
  chain.link(newest);
  for (; tpal_mark *mark = chain.getOldest(); chain.skipOldest()) {
    ++asked;
    if (static_cast<Mark *>(mark)->latent != 0)
      return static_cast<Mark *>(mark);
  }
  return nullptr;
}

TEST(MarkChain, AgreesWithASearchWhileFramesComeAndGo) {
  MarkChain chain;
  Random random(1);
  std::vector<Mark> stack(64);
  size_t depth = 0, asked = 0;
  auto newest = [&] { return depth ? &stack[depth - 1] : chain.getRoot(); };

  for (int step = 0; step < 200000; ++step) {
    uint32_t action = random.below(5);
    if (action < 2 && depth < stack.size()) {
      enter(stack[depth], newest(), random.below(4));
      ++depth;
    } else if (action < 4 && depth > 0) {
      --depth;
    } else {
      Mark *expected = nullptr;
      for (size_t level = depth; level-- > 0;)
        if (stack[level].latent != 0)
          expected = &stack[level];
      ASSERT_EQ(findOldest(chain, newest(), asked), expected)
          << "at step " << step;
      if (expected)
        --expected->latent;
    }
  }
}

TEST(MarkChain, APromotionsCostDoesNotGrowWithDepth) {
  MarkChain chain;
  std::vector<Mark> stack(100000);
  size_t asked = 0;
  for (size_t depth = 0; depth < stack.size(); ++depth) {
    enter(stack[depth], depth ? &stack[depth - 1] : chain.getRoot(), 1);
    asked = 0;
    ASSERT_EQ(findOldest(chain, &stack[depth], asked), &stack[depth]);
    ASSERT_LE(asked, 2U);
    stack[depth].latent = 0;
    // A walk to any mark but the newest three would now go wrong.
    if (depth > 1) {
      stack[depth - 2].older = 0;
      stack[depth - 2].newer = nullptr;
    }
  }
}
