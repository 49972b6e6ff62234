//===- Job.h - Tasks, and their memory --------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_HOST_JOB_H
#define TPAL_RUNTIME_HOST_JOB_H

#include "scheduler/Task.h"
#include "tpal/abi.h"

#include <algorithm>
#include <cfenv>
#include <new>
#include <vector>

namespace tpal {

struct Call;

/// All of a task. Its closure follows it in memory.
struct Job : Task {
  static Job &fromClosure(void *closure) {
    return *(static_cast<Job *>(closure) - 1);
  }
  void *getClosure() { return this + 1; }

  uint8_t sizeClass = 0;
  /// The `Recorder`'s: its share of the imagined workers.
  uint16_t share = 0;
  const tpal_site *site = nullptr;
  /// The next older task of the same join record, or the next free task.
  Job *next = nullptr;
  /// Null unless the call can fail.
  Call *call = nullptr;
  /// The rounding mode, and so on, of the thread that forked it.
  femode_t floatModes{};
  /// The `Recorder`'s name for it.
  uint64_t number = 0;
};

/// One worker's spare tasks, in power-of-two sizes.
class JobStore {
public:
  JobStore() = default;
  JobStore(const JobStore &) = delete;
  ~JobStore() {
    for (void *block : blocks)
      operator delete(block, kAlignment);
  }

  /// Makes `count` tasks, in all, with room for closures of `closureSize`, and
  /// serves every smaller closure from those. Without the memory it does not.
  void reserve(size_t count, size_t closureSize) {
    pooledClass = getSizeClass(closureSize);
    size_t &made = reserved[pooledClass];
    if (count <= made)
      return;
    size_t size = kCacheLine << pooledClass;
    auto *block = static_cast<char *>(operator new((count - made) * size,
                                                   kAlignment, std::nothrow));
    blocks.push_back(block);
    for (; block && made < count; ++made, block += size)
      recycle(create(block, pooledClass));
  }

  Job &allocate(size_t closureSize) {
    uint8_t sizeClass = std::max(pooledClass, getSizeClass(closureSize));
    if (Job *job = spare[sizeClass]) {
      spare[sizeClass] = job->next;
      return *job;
    }
    blocks.push_back(operator new(kCacheLine << sizeClass, kAlignment));
    return create(blocks.back(), sizeClass);
  }

  /// Leaves the closure as it is.
  void recycle(Job &job) {
    job.next = spare[job.sizeClass];
    spare[job.sizeClass] = &job;
  }

private:
  static uint8_t getSizeClass(size_t closureSize) {
    uint8_t sizeClass = 0;
    while ((kCacheLine << sizeClass) < sizeof(Job) + closureSize)
      ++sizeClass;
    return sizeClass;
  }

  static Job &create(void *memory, uint8_t sizeClass) {
    auto *job = new (memory) Job;
    job->sizeClass = sizeClass;
    return *job;
  }

  static constexpr std::align_val_t kAlignment{kCacheLine};
  static constexpr unsigned kNumClasses = 32;
  uint8_t pooledClass = 0;
  Job *spare[kNumClasses] = {};
  size_t reserved[kNumClasses] = {};
  std::vector<void *> blocks;
};

} // namespace tpal

#endif // TPAL_RUNTIME_HOST_JOB_H
