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
// Thieves cannot share the bottom with the owner. So to offer them the newest
// item, the owner keeps it in a slot apart until the next push. `ticket` is odd
// while that slot is full, and whoever makes it even again has the item.
//
// A thief that is about to lose may find a later item in a slot than the one
// that it came for. It looks at that item, so the slots publish items too.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_SCHEDULER_DEQUE_H
#define TPAL_RUNTIME_SCHEDULER_DEQUE_H

#include "Platform.h"

#include <algorithm>
#include <cstdint>
#include <optional>

namespace tpal {

template <typename T, int64_t MaxCapacity>
class Deque {
public:
  /// An index, modulo 2^32. Items in the deque are never that far apart.
  using Position = uint32_t;

  /// Owner only, at any time.
  void configure(int64_t newCapacity, bool newestFirst) {
    capacity = std::clamp<int64_t>(newCapacity, 1, MaxCapacity);
    offersNewest = newestFirst;
  }

  /// Owner only. A false answer stays true to the next push.
  bool isFull() const {
    // Acquires the steal that freed a slot, so its read precedes our write.
    return bottom.load(std::memory_order_relaxed) -
               top.load(std::memory_order_acquire) + hasNewest() >=
           capacity;
  }

  /// Any thread, as a hint.
  bool looksEmpty() const {
    return top.load(std::memory_order_relaxed) >=
               bottom.load(std::memory_order_relaxed) &&
           !hasNewest();
  }

  /// Owner only. Returns false if there is no room.
  bool push(T *item) {
    if (isFull())
      return false;
    if (T *previous = takeNewest(acceptAny))
      pushBottom(previous);
    if (!offersNewest) {
      pushBottom(item);
      return true;
    }
    newest.store(item, std::memory_order_release);
    // Publishes the slot and the item's contents to `takeNewest`.
    ticket.fetch_add(1, std::memory_order_release);
    return true;
  }

  /// Owner only. Returns the position of the item that was just pushed.
  Position getLastPosition() const {
    return bottom.load(std::memory_order_relaxed) - (offersNewest ? 0 : 1);
  }

  /// Owner only. Takes the newest item; null if thieves have taken them all, or
  /// all from the position `floor` on.
  T *pop(std::optional<Position> floor = std::nullopt) {
    if (T *item = takeNewest(acceptAny))
      return item;
    int64_t last = bottom.load(std::memory_order_relaxed) - 1;
    // `top` only grows, so to the owner an empty look is exact.
    if (looksEmpty() || (floor && static_cast<int32_t>(last - *floor) < 0))
      return nullptr;
    bottom.store(last);
    int64_t first = top.load();
    T *item = slot(last).load(std::memory_order_relaxed);
    if (first < last)
      return item;
    bool won = first == last && top.compare_exchange_strong(first, first + 1);
    bottom.store(last + 1, std::memory_order_release);
    return won ? item : nullptr;
  }

  /// Takes the newest item if it is on offer, or else the oldest, if `accept`
  /// agrees; null if it does not, if there is none, or if another thread was
  /// faster. `accept` may be shown an item that has already left, but then its
  /// answer is not used.
  template <typename Predicate>
  T *steal(Predicate accept) {
    if (T *item = takeNewest(accept))
      return item;
    int64_t first = top.load();
    if (first >= bottom.load())
      return nullptr;
    T *item = slot(first).load(std::memory_order_acquire);
    if (!accept(item) || !top.compare_exchange_strong(first, first + 1))
      return nullptr;
    return item;
  }

private:
  static bool acceptAny(const T *) { return true; }

  Atomic<T *> &slot(uint64_t index) { return slots[index % MaxCapacity]; }

  void pushBottom(T *item) {
    int64_t index = bottom.load(std::memory_order_relaxed);
    slot(index).store(item, std::memory_order_release);
    // Publishes the slot and the item's contents to `steal`.
    bottom.store(index + 1, std::memory_order_release);
  }

  bool hasNewest() const { return ticket.load(std::memory_order_relaxed) & 1; }

  template <typename Predicate>
  T *takeNewest(Predicate accept) {
    uint64_t seen = ticket.load();
    if (!(seen & 1))
      return nullptr;
    T *item = newest.load(std::memory_order_acquire);
    if (!accept(item) || !ticket.compare_exchange_strong(seen, seen + 1))
      return nullptr;
    return item;
  }

  // The owner comes here only to promote and to join, so the usual padding
  // between the ends would only add a cache miss to every steal.
  alignas(kCacheLine) Atomic<int64_t> top{0};
  Atomic<int64_t> bottom{0};
  Atomic<uint64_t> ticket{0};
  Atomic<T *> newest{nullptr};
  int32_t capacity = MaxCapacity;
  bool offersNewest = false;
  Atomic<T *> slots[MaxCapacity] = {};
};

} // namespace tpal

#endif // TPAL_RUNTIME_SCHEDULER_DEQUE_H
