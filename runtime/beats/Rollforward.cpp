//===- Rollforward.cpp - Moving a thread into the twin --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "beats/Rollforward.h"

#include "host/Process.h"
#include "tpal/abi.h"

#include <atomic>
#include <ucontext.h>

using namespace tpal;

namespace {
/// A registered range. These are reused but never freed, and have no lock: a
/// signal handler reads them, and the dynamic loader holds its own lock while
/// it changes them. A sequence count exposes a torn read.
struct Range {
  /// The registration that has claimed this range, and alone may change it.
  std::atomic<const tpal_code *> owner{nullptr};
  /// Odd while the range is being changed.
  std::atomic<uint64_t> version{0};
  std::atomic<uintptr_t> start{0};
  /// Also the offset of the twin. Zero in an unused range.
  std::atomic<uintptr_t> size{0};
  Range *next = nullptr;

  void assign(uintptr_t newStart, uintptr_t newSize) {
    ++version;
    start = newStart;
    size = newSize;
    ++version;
  }
};
} // namespace

static std::atomic<Range *> ranges{nullptr};
static std::atomic<unsigned> numRegistered{0};

bool tpal::hasTwins() { return numRegistered != 0; }

bool tpal::rollForward(uintptr_t &address) {
  for (Range *range = ranges; range; range = range->next) {
    uint64_t version = range->version;
    uintptr_t size = range->size;
    if (address - range->start < size && version % 2 == 0 &&
        version == range->version) {
      address += size;
      return true;
    }
  }
  return false;
}

uintptr_t tpal::getAddress(void *context) {
  [[maybe_unused]] auto &state =
      static_cast<ucontext_t *>(context)->uc_mcontext;
#if defined(__x86_64__)
  return state.gregs[REG_RIP];
#elif defined(__aarch64__)
  return state.pc;
#else
  return 0;
#endif
}

bool tpal::rollForward(void *context) {
#if defined(__x86_64__)
  uintptr_t address = getAddress(context);
  if (rollForward(address)) {
    static_cast<ucontext_t *>(context)->uc_mcontext.gregs[REG_RIP] = address;
    return true;
  }
#endif
  return false;
}

static Range &claimRange(const tpal_code *code) {
  for (Range *range = ranges; range; range = range->next) {
    const tpal_code *none = nullptr;
    if (range->owner.compare_exchange_strong(none, code))
      return *range;
  }
  auto *range = new Range;
  range->owner = code;
  range->next = ranges;
  while (!ranges.compare_exchange_weak(range->next, range))
    ;
  return *range;
}

void tpal_register_code(const tpal_code *code) {
  claimRange(code).assign(reinterpret_cast<uintptr_t>(code) + code->start,
                          code->twin_offset);
  if (numRegistered++ == 0)
    Edition::advance();
}

void tpal_unregister_code(const tpal_code *code) {
  for (Range *range = ranges; range; range = range->next) {
    if (range->owner != code)
      continue;
    range->assign(0, 0);
    range->owner = nullptr;
    --numRegistered;
    return;
  }
}
