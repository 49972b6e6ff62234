//===- Heap.h - The memory that a call allocates ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A failure leaves a kernel by longjmp, past its deallocations. So compiled
// code gets a malloc and a free of ours, which keep each call's buffers in
// lists, and what is still listed when the call ends is freed then.
//
// That would be wrong for a module that can keep a buffer or hand it to other
// code. Such a module is not *tracked*, and its buffers are plain malloc's.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_PYTHON_CALL_HEAP_H
#define TPAL_PYTHON_CALL_HEAP_H

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

namespace mlir::tpal::python {

/// The allocated pointer that MLIR gives to a memref.global.
inline constexpr uintptr_t kGlobalBuffer = 0xdeadbeef;

/// The buffers of one call. Any worker of the call may allocate and free.
class Heap {
public:
  struct Recycle {
    void operator()(Heap *heap) const;
  };

  /// Returns an empty heap, whose buffers are freed along with the handle. Both
  /// need the GIL.
  static std::unique_ptr<Heap, Recycle> acquire();

  /// Returns our replacement for the C library's function `name`, or null.
  static void *lookup(std::string_view name, bool isTracked);

  /// Notes an argument's buffer, which the call must not really free.
  void borrow(void *buffer) { borrowed.push_back(buffer); }

  /// Makes `buffer` outlive the call, until `freeReleased`. Returns false if it
  /// is not one of the call's.
  bool release(void *buffer);
  static void freeReleased(void *buffer);

private:
  struct List;

  /// Precedes a tracked buffer, and keeps malloc's alignment.
  struct alignas(std::max_align_t) Header {
    Header *next;
    /// The pointer that points here.
    Header **link;
    List *list;
  };

  /// Threads allocate from different lists, so a lock is rarely contended.
  struct alignas(64) List {
    void lock();
    void unlock() { isLocked.store(false, std::memory_order_release); }

    std::atomic<bool> isLocked = false;
    Header *first = nullptr;
  };

  template <bool IsTracked>
  static void *allocate(size_t size, bool isZeroed);
  template <bool IsTracked>
  static void deallocate(void *buffer);
  void insert(Header &header);
  static void remove(Header &header);

  std::array<List, 32> lists;
  std::atomic<bool> hasAllocated = false;
  std::vector<void *> borrowed;
};

} // namespace mlir::tpal::python

#endif // TPAL_PYTHON_CALL_HEAP_H
