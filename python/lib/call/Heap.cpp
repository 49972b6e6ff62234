//===- Heap.cpp - The memory that a call allocates ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Heap.h"

#include "tpal/abi.h"

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <sys/mman.h>
#include <thread>
#include <unistd.h>
#include <utility>

using namespace mlir::tpal::python;

/// From this size on NumPy asks for huge pages, which fault far less often.
static constexpr size_t kHugeBytes = size_t{4} << 20;

/// Never destroyed, since a daemon thread may be in a call at exit.
static std::vector<Heap *> &getIdleHeaps() {
  static auto *heaps = new std::vector<Heap *>;
  return *heaps;
}

std::unique_ptr<Heap, Heap::Recycle> Heap::acquire() {
  std::vector<Heap *> &idle = getIdleHeaps();
  if (idle.empty())
    idle.push_back(new Heap);
  std::unique_ptr<Heap, Recycle> heap(idle.back());
  idle.pop_back();
  return heap;
}

void Heap::Recycle::operator()(Heap *heap) const {
  // The call's joins have published what its workers wrote.
  if (heap->hasAllocated.load(std::memory_order_relaxed)) {
    for (List &list : heap->lists)
      while (list.first)
        std::free(std::exchange(list.first, list.first->next));
    heap->hasAllocated.store(false, std::memory_order_relaxed);
  }
  heap->borrowed.clear();
  getIdleHeaps().push_back(heap);
}

void Heap::List::lock() {
  while (isLocked.exchange(true, std::memory_order_acquire))
    std::this_thread::yield();
}

void Heap::insert(Header &header) {
  static std::atomic<unsigned> numThreads = 0;
  static thread_local unsigned thread = numThreads++;
  if (!hasAllocated.load(std::memory_order_relaxed))
    hasAllocated.store(true, std::memory_order_relaxed);

  List &list = lists[thread % lists.size()];
  std::lock_guard lock(list);
  header = {list.first, &list.first, &list};
  if (header.next)
    header.next->link = &header.next;
  list.first = &header;
}

void Heap::remove(Header &header) {
  std::lock_guard lock(*header.list);
  *header.link = header.next;
  if (header.next)
    header.next->link = header.link;
}

bool Heap::release(void *buffer) {
  for (List &list : lists) {
    for (Header *header = list.first; header; header = header->next) {
      if (header + 1 == buffer) {
        remove(*header);
        return true;
      }
    }
  }
  return false;
}

void Heap::freeReleased(void *buffer) {
  std::free(static_cast<Header *>(buffer) - 1);
}

static void askForHugePages(void *start, size_t size) {
  size_t skipped = -reinterpret_cast<uintptr_t>(start) % getpagesize();
  madvise(static_cast<char *>(start) + skipped, size - skipped, MADV_HUGEPAGE);
}

template <bool IsTracked>
void *Heap::allocate(size_t size, bool isZeroed) {
  auto *heap = static_cast<Heap *>(tpal_get_call_data());
  void *memory = nullptr;
  if (!__builtin_add_overflow(size, IsTracked ? sizeof(Header) : 0, &size))
    memory = isZeroed ? std::calloc(size, 1) : std::malloc(size);
  if (!memory && heap)
    tpal_fail("MemoryError: cannot allocate a buffer");
  if (memory && size >= kHugeBytes)
    askForHugePages(memory, size);
  if (!IsTracked)
    return memory;
  auto *header = static_cast<Header *>(memory);
  heap->insert(*header);
  return header + 1;
}

template <bool IsTracked>
void Heap::deallocate(void *buffer) {
  auto *heap = static_cast<Heap *>(tpal_get_call_data());
  if (!buffer || reinterpret_cast<uintptr_t>(buffer) == kGlobalBuffer ||
      (heap &&
       std::count(heap->borrowed.begin(), heap->borrowed.end(), buffer)))
    return;
  if (!IsTracked)
    return std::free(buffer);
  remove(static_cast<Header *>(buffer)[-1]);
  freeReleased(buffer);
}

void *Heap::lookup(std::string_view name, bool isTracked) {
  auto lookupIn = [&](auto tracks) -> void * {
    constexpr bool kTracks = decltype(tracks)::value;
    if (name == "malloc")
      return reinterpret_cast<void *>(
          +[](size_t size) { return allocate<kTracks>(size, false); });
    if (name == "calloc")
      return reinterpret_cast<void *>(+[](size_t count, size_t size) {
        bool overflows = __builtin_mul_overflow(count, size, &size);
        return allocate<kTracks>(overflows ? SIZE_MAX : size, true);
      });
    return name == "free" ? reinterpret_cast<void *>(deallocate<kTracks>)
                          : nullptr;
  };
  return isTracked ? lookupIn(std::true_type()) : lookupIn(std::false_type());
}
