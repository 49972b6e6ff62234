//===- ThreadText.h - Text that is returned to the host ---------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_HOST_THREADTEXT_H
#define TPAL_RUNTIME_HOST_THREADTEXT_H

#include <pthread.h>
#include <string>
#include <utility>

namespace tpal {

/// A string for each thread. Unlike a thread_local one, it can be used while
/// the thread or the process is exiting, when the host may still call kernels.
/// A static one is made under the process's lock, so that no fork interrupts
/// that.
class ThreadText {
public:
  ThreadText() {
    pthread_key_create(
        &key, [](void *text) { delete static_cast<std::string *>(text); });
  }

  /// Returns `text`, which lasts until this thread's next call.
  const char *keep(std::string text) const {
    delete static_cast<std::string *>(pthread_getspecific(key));
    auto *kept = new std::string(std::move(text));
    pthread_setspecific(key, kept);
    return kept->c_str();
  }

  /// Returns the text that this thread last kept, or null.
  const char *get() const {
    auto *kept = static_cast<std::string *>(pthread_getspecific(key));
    return kept ? kept->c_str() : nullptr;
  }

private:
  pthread_key_t key{};
};

} // namespace tpal

#endif // TPAL_RUNTIME_HOST_THREADTEXT_H
