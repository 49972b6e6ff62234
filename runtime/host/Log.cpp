//===- Log.cpp - Calls that a stolen task defers --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tpal/abi.h"

#include <algorithm>
#include <new>

namespace {
/// A call. Its operands follow it.
struct Entry {
  void (*replay)(void *);
  uint64_t size;
};

/// A run of entries, which follow it.
struct Chunk {
  char *getData() { return reinterpret_cast<char *>(this + 1); }

  Chunk *next;
  uint64_t used, capacity;
};

struct Bucket {
  uint64_t key;
  /// Null in an empty bucket.
  void *operands;
};

/// One task uses it at a time. All of its memory is the call's, so a failure
/// frees it.
class Log {
public:
  static Log *get(void *tagged) {
    auto bits = reinterpret_cast<uintptr_t>(tagged);
    if (bits >> TPAL_TAG_SHIFT != TPAL_LOG_TAG)
      return nullptr;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return reinterpret_cast<Log *>(bits ^ kTag);
  }
  void *getTagged() {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return reinterpret_cast<void *>(reinterpret_cast<uintptr_t>(this) ^ kTag);
  }

  void *add(void (*replay)(void *), uint64_t size);
  void **find(uint64_t key);
  void replay();
  void takeEntriesOf(Log &later);
  /// No entry so far will be found again.
  void forgetKeys();

private:
  static constexpr uintptr_t kTag = uintptr_t{TPAL_LOG_TAG} << TPAL_TAG_SHIFT;
  /// Chunks double in size. The largest is below what malloc maps afresh.
  static constexpr uint64_t kMinChunkBytes = 256, kMaxChunkBytes = 64 << 10;
  static constexpr uint64_t kMinBuckets = 16;

  Bucket &probe(uint64_t key);
  void growTable();

  Chunk *first = nullptr, *last = nullptr;
  /// Open addressing, at most half full.
  Bucket *buckets = nullptr;
  uint64_t numBuckets = 0, numKeys = 0;
};
} // namespace

void *Log::add(void (*replay)(void *), uint64_t size) {
  size = sizeof(Entry) +
         (size + alignof(Entry) - 1) / alignof(Entry) * alignof(Entry);
  if (!last || last->capacity - last->used < size) {
    uint64_t capacity =
        std::max(size, last ? std::min(2 * last->capacity, kMaxChunkBytes)
                            : kMinChunkBytes);
    auto *chunk =
        new (tpal_alloc(sizeof(Chunk) + capacity)) Chunk{nullptr, 0, capacity};
    (last ? last->next : first) = chunk;
    last = chunk;
  }
  auto *entry = new (last->getData() + last->used) Entry{replay, size};
  last->used += size;
  return entry + 1;
}

Bucket &Log::probe(uint64_t key) {
  constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  uint64_t place = key * kGoldenRatio >> (__builtin_clzll(numBuckets) + 1);
  while (buckets[place].operands && buckets[place].key != key)
    place = (place + 1) & (numBuckets - 1);
  return buckets[place];
}

void Log::growTable() {
  Bucket *old = buckets, *oldEnd = buckets + numBuckets;
  numBuckets = std::max(2 * numBuckets, kMinBuckets);
  buckets = static_cast<Bucket *>(tpal_alloc(numBuckets * sizeof(Bucket)));
  std::fill_n(buckets, numBuckets, Bucket{});
  for (Bucket *bucket = old; bucket != oldEnd; ++bucket)
    if (bucket->operands)
      probe(bucket->key) = *bucket;
  tpal_free(old);
}

void **Log::find(uint64_t key) {
  if (2 * numKeys >= numBuckets)
    growTable();
  Bucket &bucket = probe(key);
  numKeys += !bucket.operands;
  bucket.key = key;
  return &bucket.operands;
}

void Log::forgetKeys() {
  tpal_free(buckets);
  buckets = nullptr;
  numBuckets = numKeys = 0;
}

void Log::replay() {
  while (Chunk *chunk = first) {
    for (uint64_t offset = 0; offset < chunk->used;) {
      auto *entry = reinterpret_cast<Entry *>(chunk->getData() + offset);
      offset += entry->size;
      entry->replay(entry + 1);
    }
    first = chunk->next;
    tpal_free(chunk);
  }
}

void Log::takeEntriesOf(Log &later) {
  if (!later.first)
    return;
  // An update that comes next must not be combined ahead of these.
  forgetKeys();
  (last ? last->next : first) = later.first;
  last = later.last;
}

void *tpal_log_open() {
  return (new (tpal_alloc(sizeof(Log))) Log)->getTagged();
}

void *tpal_log_add(void *log, void (*replay)(void *), uint64_t size) {
  return Log::get(log)->add(replay, size);
}

void **tpal_log_find(void *log, uint64_t key) {
  return Log::get(log)->find(key);
}

void tpal_log_close(void *log, void *logOrBuffer) {
  Log *closed = Log::get(log);
  closed->forgetKeys();
  if (Log *earlier = Log::get(logOrBuffer))
    earlier->takeEntriesOf(*closed);
  else
    closed->replay();
  tpal_free(closed);
}
