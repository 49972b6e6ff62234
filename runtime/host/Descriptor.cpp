//===- Descriptor.cpp - What modules ask of the runtime -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "host/Descriptor.h"

#include "host/Settings.h"

#include <algorithm>
#include <cstdio>

using namespace tpal;

tpal_descriptor tpal::merge(const tpal_descriptor &lhs,
                            const tpal_descriptor &rhs) {
  return {TPAL_ABI_VERSION,
          std::max(lhs.closure_bytes, rhs.closure_bytes),
          std::max(lhs.deque_capacity, rhs.deque_capacity),
          std::max(lhs.deque_policy, rhs.deque_policy),
          std::max(lhs.task_pool, rhs.task_pool),
          std::max(lhs.stack_kb, rhs.stack_kb),
          std::max(lhs.full_stacks, rhs.full_stacks)};
}

size_t tpal::getStackBytes(const tpal_descriptor &descriptor,
                           size_t fullStack) {
  // The kernel may refuse a mapping that is larger than memory.
  constexpr size_t kLargestMultiple = size_t{1} << 30;
  size_t bytes = size_t{descriptor.stack_kb} * 1024 +
                 std::min(descriptor.full_stacks * fullStack,
                          std::max(fullStack, kLargestMultiple));
  if (std::optional<uint32_t> kb = Settings::get().stackKb)
    bytes = size_t{*kb} * 1024;
  return std::max(bytes, size_t{TPAL_MIN_STACK_KB} * 1024);
}

void tpal::checkVersion(const tpal_descriptor &descriptor) {
  if (descriptor.abi_version == TPAL_ABI_VERSION)
    return;
  // Nothing here may need a destructor, and the text must outlive the call.
  static thread_local char message[160];
  std::snprintf(
      message, sizeof(message),
      "tpal: error: this kernel was compiled for version %u of the "
      "runtime's ABI, but this runtime has version %u; compile it again",
      descriptor.abi_version, TPAL_ABI_VERSION);
  tpal_fail(message);
}
