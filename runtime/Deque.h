//===- Deque.h - A bounded work-stealing deque ------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The Chase-Lev deque, without growth. Its owner pushes and pops at the bottom;
// thieves take from the top. The items are those with index in [top, bottom).
//
// The one race is for the last item. The owner lowers `bottom` and then reads
// `top`; a thief reads `top` and then `bottom`. These four accesses are
// sequentially consistent, so at least one of the two sees the other, and then
// the compare-and-swap on `top` picks the winner.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_DEQUE_H
#define TPAL_RUNTIME_DEQUE_H

#include "Machine.h"

#include <atomic>
#include <cstdint>

namespace tpal {

template <typename T, int64_t Capacity>
class Deque {
public:
  /// Owner only. A false answer stays true to the next push.
  bool isFull() const {
    // Acquires the steal that freed a slot, so its read precedes our write.
    return bottom.load(std::memory_order_relaxed) -
               top.load(std::memory_order_acquire) >=
           Capacity;
  }

  /// Any thread, as a hint.
  bool looksEmpty() const {
    return top.load(std::memory_order_relaxed) >=
           bottom.load(std::memory_order_relaxed);
  }

  /// Owner only. Returns false if there is no room.
  bool push(T *item) {
    if (isFull())
      return false;
    int64_t index = bottom.load(std::memory_order_relaxed);
    slot(index).store(item, std::memory_order_relaxed);
    // Publishes the slot and the item's contents to `steal`.
    bottom.store(index + 1, std::memory_order_release);
    return true;
  }

  /// Owner only. Takes the newest item; null if thieves have taken them all.
  T *pop() {
    // `top` only grows, so to the owner an empty look is exact.
    if (looksEmpty())
      return nullptr;
    int64_t last = bottom.load(std::memory_order_relaxed) - 1;
    bottom.store(last);
    int64_t first = top.load();
    T *item = slot(last).load(std::memory_order_relaxed);
    if (first < last)
      return item;
    bool won = first == last && top.compare_exchange_strong(first, first + 1);
    bottom.store(last + 1, std::memory_order_release);
    return won ? item : nullptr;
  }

  /// Takes the oldest item if `accept` agrees; null if it does not, if there is
  /// none, or if another thread was faster. `accept` may be shown an item that
  /// has already left, but then its answer is not used.
  template <typename Predicate>
  T *steal(Predicate accept) {
    int64_t first = top.load();
    if (first >= bottom.load())
      return nullptr;
    T *item = slot(first).load(std::memory_order_relaxed);
    if (!accept(item) || !top.compare_exchange_strong(first, first + 1))
      return nullptr;
    return item;
  }

private:
  std::atomic<T *> &slot(uint64_t index) { return slots[index % Capacity]; }

  // The owner comes here only to promote and to join, so the usual padding
  // between the ends would only add a cache miss to every steal.
  alignas(kCacheLine) std::atomic<int64_t> top{0};
  std::atomic<int64_t> bottom{0};
  std::atomic<T *> slots[Capacity] = {};
};

} // namespace tpal

#endif // TPAL_RUNTIME_DEQUE_H
