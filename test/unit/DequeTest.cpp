//===- DequeTest.cpp - The work-stealing deque ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "scheduler/Deque.h"

#include "gtest/gtest.h"

#include <thread>
#include <vector>

using namespace tpal;

static bool acceptAny(const void *) { return true; }

TEST(Deque, OwnerTakesNewestAndThiefOldest) {
  Deque<int, 4> deque;
  int items[3];
  for (int &item : items)
    ASSERT_TRUE(deque.push(&item));
  EXPECT_EQ(deque.steal(acceptAny), &items[0]);
  EXPECT_EQ(deque.pop(), &items[2]);
  EXPECT_EQ(deque.pop(), &items[1]);
  EXPECT_EQ(deque.pop(), nullptr);
  EXPECT_EQ(deque.steal(acceptAny), nullptr);
}

TEST(Deque, RefusesWhenFullAndLosesNothing) {
  Deque<int, 2> deque;
  int items[3];
  ASSERT_TRUE(deque.push(&items[0]));
  ASSERT_TRUE(deque.push(&items[1]));
  EXPECT_FALSE(deque.push(&items[2]));
  EXPECT_EQ(deque.steal(acceptAny), &items[0]);
  EXPECT_TRUE(deque.push(&items[2]));
  EXPECT_EQ(deque.steal(acceptAny), &items[1]);
  EXPECT_EQ(deque.steal(acceptAny), &items[2]);
}

TEST(Deque, LeavesAnItemThatTheThiefDeclines) {
  Deque<int, 2> deque;
  int item;
  ASSERT_TRUE(deque.push(&item));
  EXPECT_EQ(deque.steal([](int *) { return false; }), nullptr);
  EXPECT_EQ(deque.pop(), &item);
}

TEST(Deque, OffersTheNewestItemIfAskedTo) {
  Deque<int, 8> deque;
  deque.configure(3, /*newestFirst=*/true);
  int items[4];
  for (int &item : items)
    ASSERT_EQ(deque.push(&item), &item != &items[3]);
  auto position = deque.getLastPosition();
  EXPECT_EQ(deque.steal(acceptAny), &items[2]);
  // The join of a stolen task leaves older ones alone.
  EXPECT_EQ(deque.pop(position), nullptr);
  EXPECT_EQ(deque.steal(acceptAny), &items[0]);
  EXPECT_EQ(deque.pop(position - 1), &items[1]);
  EXPECT_TRUE(deque.looksEmpty());
}

static void checkUnderContention(bool newestFirst) {
  Deque<std::atomic<int>, 2> deque;
  deque.configure(2, newestFirst);
  std::vector<std::atomic<int>> takes(100000);
  std::atomic<bool> done{false};
  auto take = [](std::atomic<int> *item) {
    if (item)
      ++*item;
    return item != nullptr;
  };
  auto steal = [&] {
    while (!done)
      take(deque.steal(acceptAny));
  };
  std::thread first(steal), second(steal);

  for (size_t number = 0; number < takes.size(); ++number) {
    while (!deque.push(&takes[number]))
      take(deque.pop());
    if (number % 3 == 0)
      take(deque.pop());
  }
  while (take(deque.pop()))
    continue;
  done = true;
  first.join();
  second.join();
  for (const std::atomic<int> &count : takes)
    ASSERT_EQ(count, 1);
}

TEST(Deque, HandsOutEachItemOnceUnderContention) {
  checkUnderContention(/*newestFirst=*/false);
  checkUnderContention(/*newestFirst=*/true);
}
