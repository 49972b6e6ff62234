//===- References.h - Counts of the buffers in containers -------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_HOST_REFERENCES_H
#define TPAL_RUNTIME_HOST_REFERENCES_H

#include "tpal/abi.h"

#include <array>
#include <mutex>
#include <unordered_map>

namespace tpal {

inline uintptr_t getTag(void *reference) {
  return reinterpret_cast<uintptr_t>(reference) >> TPAL_TAG_SHIFT;
}

/// Whether `reference` is a buffer that malloc may have made.
inline bool isBuffer(void *reference) {
  return reference && getTag(reference) == 0 &&
         reinterpret_cast<uintptr_t>(reference) != TPAL_GLOBAL_BUFFER;
}

/// The buffers that have been held. One that is not here has one owner. Any
/// worker may use it.
class ReferenceCounts {
public:
  /// Returns whether `buffer` was not counted before.
  bool add(void *buffer) {
    Stripe &stripe = getStripe(buffer);
    std::lock_guard lock(stripe.mutex);
    auto [entry, isNew] = stripe.counts.try_emplace(buffer, 1);
    ++entry->second;
    return isNew;
  }

  enum class Left { Uncounted, None, Some };
  Left remove(void *buffer) {
    Stripe &stripe = getStripe(buffer);
    std::lock_guard lock(stripe.mutex);
    auto entry = stripe.counts.find(buffer);
    if (entry == stripe.counts.end())
      return Left::Uncounted;
    if (--entry->second != 0)
      return Left::Some;
    stripe.counts.erase(entry);
    return Left::None;
  }

  bool contains(void *buffer) {
    Stripe &stripe = getStripe(buffer);
    std::lock_guard lock(stripe.mutex);
    return stripe.counts.count(buffer) != 0;
  }

  /// These two are for when all tasks have ended.
  bool forget(void *buffer) { return getStripe(buffer).counts.erase(buffer); }
  template <typename Visit>
  void forEach(Visit visit) const {
    for (const Stripe &stripe : stripes)
      for (const auto &[buffer, count] : stripe.counts)
        visit(buffer);
  }

private:
  struct alignas(64) Stripe {
    std::mutex mutex;
    std::unordered_map<void *, size_t> counts;
  };
  static constexpr unsigned kStripeBits = 5;

  Stripe &getStripe(void *buffer) {
    constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
    return stripes[reinterpret_cast<uintptr_t>(buffer) * kGoldenRatio >>
                   (64 - kStripeBits)];
  }

  std::array<Stripe, 1 << kStripeBits> stripes;
};

} // namespace tpal

#endif // TPAL_RUNTIME_HOST_REFERENCES_H
