//===- Descriptor.h - What modules ask of the runtime -----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// One pool serves every module of a process, so it meets the greatest of their
// demands, which only ever grow. A worker catches up with them before it starts
// a region or a stolen task. Descriptors are compared by value: once a module
// is unloaded, another's may have the same address.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_HOST_DESCRIPTOR_H
#define TPAL_RUNTIME_HOST_DESCRIPTOR_H

#include "tpal/abi.h"

namespace tpal {

/// Whether a worker that is set up for `met` can run a module that has `asked`.
inline bool covers(const tpal_descriptor &met, const tpal_descriptor &asked) {
  return met.abi_version == asked.abi_version &&
         met.closure_bytes >= asked.closure_bytes &&
         met.deque_capacity >= asked.deque_capacity &&
         met.deque_policy >= asked.deque_policy &&
         met.task_pool >= asked.task_pool && met.stack_kb >= asked.stack_kb &&
         met.full_stacks >= asked.full_stacks;
}

/// Fails the call if the module was compiled for another version of the ABI.
void checkVersion(const tpal_descriptor &descriptor);

/// Returns the least descriptor that covers both.
tpal_descriptor merge(const tpal_descriptor &lhs, const tpal_descriptor &rhs);

/// Returns the stack that a pool thread needs, given the size of a full one.
size_t getStackBytes(const tpal_descriptor &descriptor, size_t fullStack);

} // namespace tpal

#endif // TPAL_RUNTIME_HOST_DESCRIPTOR_H
