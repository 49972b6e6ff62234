//===- Containers.cpp - The C functions of containers ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "host/Failure.h"
#include "host/Heap.h"

#include <algorithm>
#include <cstring>
#include <new>

using namespace tpal;

constexpr uintptr_t kTagBits = uintptr_t{TPAL_CONTAINER_TAG} << TPAL_TAG_SHIFT;

static void *flipTag(void *pointer) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return reinterpret_cast<void *>(reinterpret_cast<uintptr_t>(pointer) ^
                                  kTagBits);
}

static tpal_container *getContainer(void *reference) {
  return getTag(reference) == TPAL_CONTAINER_TAG
             ? static_cast<tpal_container *>(flipTag(reference))
             : nullptr;
}

static void *allocate(uint64_t bytes) {
  void *buffer = tpal_alloc(bytes);
  if (Call *call = getCurrentCall(); call && call->races)
    call->races->forget(reinterpret_cast<uintptr_t>(buffer), bytes);
  return buffer;
}

void *tpal_alloc_container(int64_t width, int64_t references) {
  return flipTag(new (allocate(sizeof(tpal_container))) tpal_container{
      /*rows=*/0, width, references, /*count=*/1, {}, {}});
}

void tpal_alloc_part(tpal_container *container, int64_t part, int64_t size,
                     int64_t elementBytes) {
  auto &old = container->parts[part];
  uint64_t bytes = 0;
  if (__builtin_mul_overflow(size, elementBytes, &bytes))
    tpal_fail_with("error: ", "out of memory: cannot hold {} items", size);
  void *data = allocate(std::max<uint64_t>(bytes, 1));
  if (old.data)
    std::memcpy(data, old.data, std::min(size, old.size) * elementBytes);
  if (old.is_owned)
    tpal_free(old.data);
  old = {data, size, /*is_owned=*/true};
}

void tpal_hold(void *reference) {
  if (tpal_container *container = getContainer(reference))
    __atomic_fetch_add(&container->count, 1, __ATOMIC_RELAXED);
  else if (isBuffer(reference))
    getCurrentHeap().hold(reference, getCurrentShard());
}

static void destroy(tpal_container *container) {
  auto *row = static_cast<void **>(container->parts[0].data);
  for (int64_t left = container->references ? container->rows : 0; left > 0;
       --left, row += container->width)
    std::for_each_n(row, container->references, tpal_release);
  for (auto &part : container->parts)
    if (part.is_owned)
      tpal_free(part.data);
  tpal_free(container);
}

void tpal_release(void *reference) {
  if (tpal_container *container = getContainer(reference)) {
    // The last owner must see what the others have stored.
    if (__atomic_load_n(&container->count, __ATOMIC_ACQUIRE) == 1 ||
        __atomic_sub_fetch(&container->count, 1, __ATOMIC_ACQ_REL) == 0)
      destroy(container);
  } else if (isBuffer(reference) && !getCurrentHeap().release(reference)) {
    tpal_free(reference);
  }
}

bool tpal_is_held(void *reference) {
  if (tpal_container *container = getContainer(reference))
    return __atomic_load_n(&container->count, __ATOMIC_RELAXED) > 1;
  return !isBuffer(reference) || getCurrentHeap().isCounted(reference);
}
