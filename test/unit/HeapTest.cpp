//===- HeapTest.cpp - The buffers of one call -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "host/Heap.h"

#include <gtest/gtest.h>

#include <atomic>
#include <thread>
#include <vector>

using namespace tpal;

static bool unlist(Heap &heap, void *buffer) {
  Heap::Shard &own = heap.getShard();
  return own.unlistRecent(buffer) || heap.unlist(buffer, &own);
}

TEST(Heap, UnlistsEachBufferOnceInAnyOrder) {
  std::vector<char> buffers(101);
  for (size_t stride : {1, 2, 17, 100}) {
    Heap heap;
    for (char &buffer : buffers)
      heap.getShard().list(&buffer);
    for (size_t index = 0; index < buffers.size(); ++index) {
      char *buffer = &buffers[index * stride % buffers.size()];
      EXPECT_TRUE(unlist(heap, buffer));
      EXPECT_FALSE(unlist(heap, buffer));
    }
  }
}

TEST(Heap, AnotherThreadUnlistsWhileTheOwnerGoesOn) {
  std::vector<char> passed(100000), own(passed.size());
  std::atomic<size_t> numPassed{0};
  Heap heap;
  size_t numFound = 0;
  std::thread taker([&] {
    for (size_t index = 0; index < passed.size(); ++index) {
      while (numPassed.load(std::memory_order_acquire) <= index)
        std::this_thread::yield();
      numFound += unlist(heap, &passed[index]);
    }
  });
  for (size_t index = 0; index < passed.size(); ++index) {
    heap.getShard().list(&own[index]);
    heap.getShard().list(&passed[index]);
    numPassed.store(index + 1, std::memory_order_release);
    EXPECT_TRUE(unlist(heap, &own[index]));
  }
  taker.join();
  EXPECT_EQ(numFound, passed.size());
  // This would abort if any were still listed, since none is malloc's.
  heap.freeAll();
}
