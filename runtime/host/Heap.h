//===- Heap.h - The buffers of one call -------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A failure leaves a kernel by longjmp, past its deallocations. So a call lists
// the buffers that nothing else can reach, and frees those that are left if it
// fails. They are malloc's, with no header, so a host frees a result with
// `free`.
//
// A listed buffer may be in its thread's *pool*, a stack that compiled code
// cuts back to a mark when a scope ends. That frees the temporaries whose last
// use the compiler cannot tell.
//
// A buffer that a container holds is *counted*, in place of being listed. Its
// entries in pools are then just references, as those of containers are.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_HOST_HEAP_H
#define TPAL_RUNTIME_HOST_HEAP_H

#include "host/References.h"
#include "platform/Machine.h"

#include <array>
#include <atomic>
#include <cstddef>
#include <unordered_set>
#include <vector>

namespace tpal {

/// Any worker of the call may use it.
class Heap {
public:
  /// What one thread has listed. Only that thread adds to it.
  class Shard;

  Heap() = default;
  Heap(const Heap &) = delete;
  /// Forgets the buffers that are still listed.
  ~Heap();

  /// Returns the calling thread's.
  Shard &getShard();

  /// Returns whether `buffer` was listed. `own` is only a hint of where.
  bool unlist(void *buffer, Shard *own, bool searchesPools = true);

  bool isLent(void *buffer) const;

  void hold(void *buffer, Shard &own);
  /// Returns false, and does nothing, unless `buffer` is counted.
  bool release(void *buffer);
  bool isCounted(void *buffer) const {
    ReferenceCounts *known = counts.load(std::memory_order_acquire);
    return known && known->contains(buffer);
  }

  /// For these, all of the call's tasks must have ended. The first returns
  /// whether `buffer` was the call's, which it no longer is.
  bool take(void *buffer);
  void takeAll(void (*take)(void *buffer, void *context), void *context);
  void freeAll();

  /// The host's buffers, which the call must not really free.
  void *const *lent = nullptr;
  size_t numLent = 0;
  /// A buffer of this many bytes or more asks for huge pages.
  size_t hugeBytes = ~size_t{0};

private:
  std::atomic<Shard *> shards{nullptr};
  /// Made when it is first needed.
  std::atomic<ReferenceCounts *> counts{nullptr};
};

class Heap::Shard {
public:
  void list(void *buffer);
  /// Only for its own thread, and finds only a buffer that is recent.
  bool unlistRecent(void *buffer);
  bool unlist(void *buffer, bool searchesPool = true);

  size_t markPool() const { return pool.size(); }
  /// Moves `buffer` to the pool from wherever in `heap` it is listed, if at
  /// all.
  void addToPool(void *buffer, Heap &heap);
  /// If `buffer` is at or above `mark`, lists it outside the pool.
  bool takeFromPool(size_t mark, void *buffer, Heap &heap);
  /// If `buffer` is at or above `mark`, puts it there and returns the next
  /// mark.
  size_t keepInPool(size_t mark, void *buffer);
  void releasePool(size_t mark, Heap &heap);

  /// For `std::lock_guard`. Another thread takes it only to free a buffer that
  /// a task has passed on.
  void lock();
  void unlock() { isLocked.store(false, std::memory_order_release); }

private:
  friend class Heap;

  void retireRecent();
  void **findInPool(size_t mark, void *buffer);
  void count(ptrdiff_t change);

  ThreadId thread{};
  Shard *next = nullptr;
  std::atomic<bool> isLocked{false};
  /// Most buffers are freed before they would have to be locked or hashed. Only
  /// its own thread fills a slot, and only the one that frees a buffer clears
  /// it.
  std::array<std::atomic<void *>, 16> recent{};
  size_t numRecent = 0;
  /// Counts the other buffers, so that a thread can pass by without the lock.
  std::atomic<size_t> size{0};
  std::unordered_set<void *> older;
  /// A buffer that is freed early leaves a null, so that marks stay valid.
  std::vector<void *> pool;
};

inline void Heap::Shard::list(void *buffer) {
  if (numRecent == recent.size())
    retireRecent();
  recent[numRecent++].store(buffer, std::memory_order_release);
}

inline bool Heap::Shard::unlistRecent(void *buffer) {
  auto holds = [&](size_t index, void *value) {
    return recent[index].load(std::memory_order_relaxed) == value;
  };
  for (size_t index = numRecent; index-- > 0;) {
    if (!holds(index, buffer))
      continue;
    recent[index].store(nullptr, std::memory_order_release);
    while (numRecent > 0 && holds(numRecent - 1, nullptr))
      --numRecent;
    return true;
  }
  return false;
}

} // namespace tpal

#endif // TPAL_RUNTIME_HOST_HEAP_H
