//===- Heap.cpp - The buffers of one call ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "host/Heap.h"

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>

using namespace tpal;

Heap::~Heap() {
  for (Shard *shard = shards.load(std::memory_order_relaxed); shard;)
    delete std::exchange(shard, shard->next);
  delete counts.load(std::memory_order_relaxed);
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

bool Heap::unlist(void *buffer, Shard *own, bool searchesPools) {
  if (own && own->unlist(buffer, searchesPools))
    return true;
  for (Shard *shard = shards.load(std::memory_order_acquire); shard;
       shard = shard->next)
    if (shard != own && shard->unlist(buffer, searchesPools))
      return true;
  return false;
}

bool Heap::isLent(void *buffer) const {
  return std::find(lent, lent + numLent, buffer) != lent + numLent;
}

void Heap::hold(void *buffer, Shard &own) {
  ReferenceCounts *known = counts.load(std::memory_order_acquire);
  if (!known) {
    auto made = std::make_unique<ReferenceCounts>();
    if (counts.compare_exchange_strong(known, made.get()))
      known = made.release();
  }
  if (known->add(buffer) && !own.unlistRecent(buffer))
    unlist(buffer, &own, /*searchesPools=*/false);
}

bool Heap::release(void *buffer) {
  using Left = ReferenceCounts::Left;
  ReferenceCounts *known = counts.load(std::memory_order_acquire);
  Left left = known ? known->remove(buffer) : Left::Uncounted;
  if (left == Left::None && !isLent(buffer))
    std::free(buffer);
  return left != Left::Uncounted;
}

bool Heap::take(void *buffer) {
  ReferenceCounts *known = counts.load(std::memory_order_relaxed);
  if (!known || !known->forget(buffer))
    return unlist(buffer, nullptr);
  while (unlist(buffer, nullptr))
    continue;
  return !isLent(buffer);
}

void Heap::takeAll(void (*take)(void *, void *), void *context) {
  auto give = [&](void *buffer) {
    if (isBuffer(buffer) && !isCounted(buffer))
      take(buffer, context);
  };
  for (Shard *shard = shards.load(std::memory_order_acquire); shard;
       shard = shard->next) {
    while (shard->numRecent > 0) {
      std::atomic<void *> &slot = shard->recent[--shard->numRecent];
      give(slot.load(std::memory_order_relaxed));
      slot.store(nullptr, std::memory_order_relaxed);
    }
    if (shard->size.load(std::memory_order_relaxed) == 0 && shard->pool.empty())
      continue;
    std::for_each(shard->older.begin(), shard->older.end(), give);
    std::for_each(shard->pool.begin(), shard->pool.end(), give);
    shard->older.clear();
    shard->pool.clear();
    shard->size.store(0, std::memory_order_relaxed);
  }
  if (ReferenceCounts *known = counts.load(std::memory_order_relaxed)) {
    known->forEach([&](void *buffer) {
      if (!isLent(buffer))
        take(buffer, context);
    });
    delete counts.exchange(nullptr);
  }
}

void Heap::freeAll() {
  takeAll([](void *buffer, void *) { std::free(buffer); }, nullptr);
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

bool Heap::Shard::unlist(void *buffer, bool searchesPool) {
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
    void **pooled = searchesPool ? findInPool(0, buffer) : nullptr;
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

/// Whether an entry in a pool is the only record of `reference`.
static bool isOnlyPooled(void *reference, const Heap &heap) {
  return isBuffer(reference) && !heap.isCounted(reference);
}

void Heap::Shard::addToPool(void *buffer, Heap &heap) {
  if (!unlistRecent(buffer) && isOnlyPooled(buffer, heap))
    heap.unlist(buffer, this);
  std::lock_guard lock(*this);
  pool.push_back(buffer);
  count(1);
}

bool Heap::Shard::takeFromPool(size_t mark, void *buffer, Heap &heap) {
  {
    std::lock_guard lock(*this);
    void **pooled = findInPool(mark, buffer);
    if (!pooled)
      return false;
    *pooled = nullptr;
    count(-1);
  }
  if (isOnlyPooled(buffer, heap))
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

void Heap::Shard::releasePool(size_t mark, Heap &heap) {
  while (pool.size() > mark) {
    void *last = nullptr;
    {
      std::lock_guard lock(*this);
      last = pool.back();
      pool.pop_back();
      count(last ? -1 : 0);
    }
    // This unlists the parts of a container, and so takes the lock.
    if (!isBuffer(last))
      tpal_release(last);
    else if (!heap.release(last))
      std::free(last);
  }
}
