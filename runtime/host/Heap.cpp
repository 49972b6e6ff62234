//===- Heap.cpp - The buffers of one call ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "host/Heap.h"

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <thread>
#include <utility>

using namespace tpal;

Heap::~Heap() {
  for (Shard *shard = shards.load(std::memory_order_relaxed); shard;)
    delete std::exchange(shard, shard->next);
}

Heap::Shard &Heap::getShard() {
  ThreadId identity = getThreadId();
  // Acquires each shard's `thread` and `next` from the release below.
  Shard *first = shards.load(std::memory_order_acquire);
  for (Shard *shard = first; shard; shard = shard->next)
    if (shard->thread == identity)
      return *shard;
  auto *own = new Shard;
  own->thread = identity;
  own->next = first;
  while (
      !shards.compare_exchange_weak(own->next, own, std::memory_order_acq_rel))
    continue;
  return *own;
}

bool Heap::unlist(void *buffer, Shard *own) {
  if (own && own->unlist(buffer))
    return true;
  for (Shard *shard = shards.load(std::memory_order_acquire); shard;
       shard = shard->next)
    if (shard != own && shard->unlist(buffer))
      return true;
  return false;
}

bool Heap::isLent(void *buffer) const {
  return std::find(lent, lent + numLent, buffer) != lent + numLent;
}

void Heap::freeAll() {
  for (Shard *shard = shards.load(std::memory_order_acquire); shard;
       shard = shard->next) {
    while (shard->numRecent > 0) {
      std::atomic<void *> &slot = shard->recent[--shard->numRecent];
      std::free(slot.load(std::memory_order_relaxed));
      slot.store(nullptr, std::memory_order_relaxed);
    }
    for (void *buffer : shard->older)
      std::free(buffer);
    shard->older.clear();
    shard->releasePool(0);
  }
}

void Heap::Shard::lock() {
  while (isLocked.exchange(true, std::memory_order_acquire))
    std::this_thread::yield();
}

void Heap::Shard::count(ptrdiff_t change) {
  size.store(size.load(std::memory_order_relaxed) + change,
             std::memory_order_relaxed);
}

void Heap::Shard::retireRecent() {
  std::lock_guard lock(*this);
  for (std::atomic<void *> &slot : recent) {
    if (void *buffer = slot.load(std::memory_order_relaxed))
      count(older.insert(buffer).second);
    // Whoever no longer finds the buffer here sees it counted.
    slot.store(nullptr, std::memory_order_release);
  }
  numRecent = 0;
}

bool Heap::Shard::unlist(void *buffer) {
  // The fork or join that passed the buffer on has published its listing too.
  auto holdsIt = [&](const std::atomic<void *> &slot) {
    return slot.load(std::memory_order_acquire) == buffer;
  };
  auto *slot = std::find_if(recent.begin(), recent.end(), holdsIt);
  if (slot == recent.end() && size.load(std::memory_order_relaxed) == 0)
    return false;
  std::lock_guard lock(*this);
  if (slot != recent.end() && holdsIt(*slot)) {
    slot->store(nullptr, std::memory_order_relaxed);
    return true;
  }
  if (older.empty() || older.erase(buffer) == 0) {
    void **pooled = findInPool(0, buffer);
    if (!pooled)
      return false;
    *pooled = nullptr;
  }
  count(-1);
  return true;
}

void **Heap::Shard::findInPool(size_t mark, void *buffer) {
  auto end = pool.rend() - mark;
  auto found = buffer ? std::find(pool.rbegin(), end, buffer) : end;
  return found == end ? nullptr : &*found;
}

void Heap::Shard::addToPool(void *buffer, Heap &heap) {
  if (!unlistRecent(buffer))
    heap.unlist(buffer, this);
  std::lock_guard lock(*this);
  pool.push_back(buffer);
  count(1);
}

bool Heap::Shard::takeFromPool(size_t mark, void *buffer) {
  {
    std::lock_guard lock(*this);
    void **pooled = findInPool(mark, buffer);
    if (!pooled)
      return false;
    *pooled = nullptr;
    count(-1);
  }
  list(buffer);
  return true;
}

size_t Heap::Shard::keepInPool(size_t mark, void *buffer) {
  std::lock_guard lock(*this);
  void **pooled = findInPool(mark, buffer);
  if (!pooled)
    return mark;
  std::swap(*pooled, pool[mark]);
  return mark + 1;
}

void Heap::Shard::releasePool(size_t mark) {
  if (pool.size() == mark)
    return;
  std::lock_guard lock(*this);
  for (; pool.size() > mark; pool.pop_back()) {
    count(pool.back() ? -1 : 0);
    std::free(pool.back());
  }
}
