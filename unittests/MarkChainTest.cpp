//===- MarkChainTest.cpp - Finding the oldest mark ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "MarkChain.h"
#include "Random.h"

#include "gtest/gtest.h"

#include <vector>

using namespace tpal;

/// Writes the fields that generated code does, over whatever the frame held.
static void enter(tpal_mark &mark, tpal_mark *older, uint64_t iterations) {
  mark.older = reinterpret_cast<uintptr_t>(older);
  mark.next = 0;
  mark.end = iterations;
}

TEST(MarkChain, FindsNothingWithoutLoops) {
  MarkChain chain;
  chain.link(chain.getRoot());
  EXPECT_EQ(chain.findOldest(), nullptr);
}

TEST(MarkChain, AgreesWithASearchWhileFramesComeAndGo) {
  MarkChain chain;
  Random random(1);
  std::vector<tpal_mark> stack(64);
  size_t depth = 0;
  auto newest = [&] { return depth ? &stack[depth - 1] : chain.getRoot(); };

  for (int step = 0; step < 200000; ++step) {
    uint32_t action = random.below(5);
    if (action < 2 && depth < stack.size()) {
      enter(stack[depth], newest(), random.below(4));
      ++depth;
    } else if (action < 4 && depth > 0) {
      --depth;
    } else {
      tpal_mark *expected = nullptr;
      for (size_t level = depth; level-- > 0;)
        if (stack[level].next < stack[level].end)
          expected = &stack[level];
      chain.link(newest());
      ASSERT_EQ(chain.findOldest(), expected) << "at step " << step;
      if (expected)
        --expected->end;
    }
  }
}

TEST(MarkChain, DoesNotRevisitOlderMarks) {
  MarkChain chain;
  tpal_mark spent[3], fresh;
  enter(spent[0], chain.getRoot(), 0);
  enter(spent[1], &spent[0], 0);
  enter(spent[2], &spent[1], 0);
  chain.link(&spent[2]);
  ASSERT_EQ(chain.findOldest(), nullptr);

  // A second walk in either direction would trip over these.
  spent[1].older = 0;
  spent[0].end = 1;
  enter(fresh, &spent[2], 1);
  chain.link(&fresh);
  EXPECT_EQ(chain.findOldest(), &fresh);
}
