//===- EventLog.cpp - What one worker has recorded ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "recording/EventLog.h"

#include "host/Settings.h"

#include <cstdio>
#include <new>
#include <utility>

using namespace tpal;

static std::atomic<uint64_t> loggedBytes{0};
static std::atomic<bool> logsAreFull{false};

EventLog::~EventLog() {
  while (first)
    delete std::exchange(first, first->next);
}

bool EventLog::isFull() { return logsAreFull.load(std::memory_order_relaxed); }

void EventLog::forgetAll() {
  loggedBytes = 0;
  logsAreFull = false;
}

bool EventLog::grow() {
  uint32_t megabytes = Settings::get().recordMb;
  bool fits = (loggedBytes += sizeof(Chunk)) <= uint64_t{megabytes} << 20;
  Chunk *chunk = fits ? new (std::nothrow) Chunk : nullptr;
  if (chunk) {
    (last ? last->next : first) = chunk;
    last = chunk;
  } else if (!logsAreFull.exchange(true)) {
    std::fprintf(stderr,
                 "tpal: warning: %s the %u MB of TPAL_RECORD_MB; the rest of "
                 "the run is not recorded\n",
                 fits ? "there is no memory for" : "the recording has filled",
                 megabytes);
  }
  return chunk != nullptr;
}

void EventLog::append(const Event &event) {
  size_t index = size.load(std::memory_order_relaxed);
  if (isFull() || (index % kChunkSize == 0 && !grow()))
    return;
  last->events[index % kChunkSize] = event;
  size.store(index + 1, std::memory_order_release);
}
