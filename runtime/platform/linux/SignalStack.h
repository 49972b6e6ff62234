//===- SignalStack.h - Where a thread's handlers run ------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_PLATFORM_LINUX_SIGNALSTACK_H
#define TPAL_RUNTIME_PLATFORM_LINUX_SIGNALSTACK_H

#include <csignal>
#include <cstddef>

namespace tpal {

/// Is its thread's alternate stack while it lives, unless the thread has one.
/// Without it no handler can report that the thread has overflowed its stack.
class SignalStack {
public:
  SignalStack() {
    sigaltstack(nullptr, &earlier);
    if (!(earlier.ss_flags & SS_DISABLE))
      return;
    stack_t own = {};
    own.ss_sp = memory;
    own.ss_size = sizeof(memory);
    sigaltstack(&own, nullptr);
  }
  ~SignalStack() { sigaltstack(&earlier, nullptr); }

  SignalStack(const SignalStack &) = delete;
  SignalStack &operator=(const SignalStack &) = delete;

private:
  stack_t earlier;
  /// Only address space, until a handler runs.
  char memory[size_t{128} << 10];
};

} // namespace tpal

#endif // TPAL_RUNTIME_PLATFORM_LINUX_SIGNALSTACK_H
