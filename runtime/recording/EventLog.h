//===- EventLog.h - What one worker has recorded ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_RECORDING_EVENTLOG_H
#define TPAL_RUNTIME_RECORDING_EVENTLOG_H

#include "Platform.h"

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace tpal {

/// What the program's own code took.
struct Cost {
  Cost &operator+=(const Cost &other) {
    time += other.time;
    points += other.points;
    return *this;
  }

  Nanoseconds time = 0;
  /// Only test beats count these.
  uint64_t points = 0;
};

struct Event {
  enum class Kind : uint8_t {
    // These open a slice of the worker's time. Slices nest.
    Region,
    Task,
    StolenTask,
    Beat,
    Wait,
    // These close the newest one; the second, because its call has failed.
    End,
    Abandon,

    Fork,
    Promotion,
    Join,
  };

  bool opens() const { return kind < Kind::End; }
  bool startsTask() const {
    return kind == Kind::Task || kind == Kind::StolenTask;
  }
  bool closes() const { return kind == Kind::End || kind == Kind::Abandon; }

  /// A task's number holds the index of the worker that forked it.
  static constexpr unsigned kWorkerBits = 16;
  unsigned getForker() const { return task % (1U << kWorkerBits); }

  Kind kind;
  /// An index into `getSources`, for a region, a task, a fork or a wait.
  uint32_t source;
  uint64_t task;
  Nanoseconds time;
  /// Since this worker's last event.
  Cost cost;
};

/// A list that one thread appends to, and any may read meanwhile: the process
/// can exit while a kernel runs. It grows by chunks.
class EventLog {
  struct Chunk;

public:
  EventLog() = default;
  EventLog(const EventLog &) = delete;
  ~EventLog();

  /// Once the logs of a process hold TPAL_RECORD_MB, they all take no more. So
  /// a region whose end was logged lacks nothing.
  void append(const Event &event);
  static bool isFull();

  /// For the child of a fork, whose logs are all new.
  static void forgetAll();

  /// The events that had been logged at some moment.
  struct View {
    template <typename Visitor>
    void forEach(Visitor visit) const {
      const Chunk *chunk = nullptr;
      for (size_t index = 0; index != size; ++index) {
        if (index % kChunkSize == 0)
          chunk = chunk ? chunk->next : log->first;
        visit(chunk->events[index % kChunkSize]);
      }
    }

    const EventLog *log;
    size_t size;
  };
  View getView() const { return {this, size.load(std::memory_order_acquire)}; }

private:
  static constexpr size_t kChunkSize = 1024;
  struct Chunk {
    Event events[kChunkSize];
    Chunk *next = nullptr;
  };

  bool grow();

  Chunk *first = nullptr, *last = nullptr;
  std::atomic<size_t> size{0};
};

} // namespace tpal

#endif // TPAL_RUNTIME_RECORDING_EVENTLOG_H
