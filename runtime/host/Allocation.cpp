//===- Allocation.cpp - The C functions of heap and stack -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "host/Failure.h"
#include "host/Heap.h"
#include "platform/Memory.h"
#include "tpal/abi.h"

#include <cstdlib>

using namespace tpal;

/// From this size on, malloc starts by mapping each buffer afresh.
constexpr uint64_t kLargeBytes = 128 << 10;

void *tpal_alloc_untracked(uint64_t size) {
  if (size >= kLargeBytes)
    askToKeepPages();
  void *buffer = std::malloc(size);
  if (!buffer)
    tpal_fail_with(
        "error: ", "out of memory: cannot allocate a buffer of {} bytes", size);
  if (size >= getCurrentHeap().hugeBytes)
    askForHugePages(buffer, size);
  return buffer;
}

void *tpal_alloc(uint64_t size) {
  void *buffer = tpal_alloc_untracked(size);
  if (getCurrentCall())
    getCurrentShard().list(buffer);
  return buffer;
}

void tpal_free(void *buffer) {
  if (!isBuffer(buffer))
    return;
  Heap &heap = getCurrentHeap();
  Heap::Shard &own = getCurrentShard();
  if (own.unlistRecent(buffer) || heap.unlist(buffer, &own) ||
      !heap.isLent(buffer))
    std::free(buffer);
}

uint64_t tpal_pool_mark() { return getCurrentShard().markPool(); }

void tpal_pool_add(void *buffer) {
  if (isBuffer(buffer) || getTag(buffer) == TPAL_CONTAINER_TAG)
    getCurrentShard().addToPool(buffer, getCurrentHeap());
}

bool tpal_pool_take(uint64_t mark, void *buffer) {
  return getCurrentShard().takeFromPool(mark, buffer, getCurrentHeap());
}

uint64_t tpal_pool_keep(uint64_t mark, void *buffer) {
  return getCurrentShard().keepInPool(mark, buffer);
}

void tpal_pool_release(uint64_t mark) {
  getCurrentShard().releasePool(mark, getCurrentHeap());
}

void tpal_heap_configure(void *const *lent, size_t numLent, size_t hugeBytes) {
  Heap &heap = getCurrentHeap();
  heap.lent = lent;
  heap.numLent = numLent;
  heap.hugeBytes = hugeBytes;
}

bool tpal_heap_take(void *buffer) {
  return isBuffer(buffer) && getCurrentHeap().take(buffer);
}

void tpal_heap_free_all() { getCurrentHeap().freeAll(); }

void tpal_heap_take_all(void (*take)(void *, void *), void *context) {
  getCurrentHeap().takeAll(take, context);
}

uint64_t tpal_stack_room() { return measureStackRoom(); }
