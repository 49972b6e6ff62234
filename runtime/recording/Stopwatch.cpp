//===- Stopwatch.cpp - The time that a strand takes -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "recording/Stopwatch.h"

#include <algorithm>
#include <ctime>
#include <sys/resource.h>
#include <utility>

using namespace tpal;

/// The shortest lap that is corrected, and the greatest age of its sample.
static constexpr Nanoseconds kLongLap = 20 * kMicrosecond;

static Nanoseconds measureClock() {
  Nanoseconds least = kMicrosecond;
  for (int attempt = 0; attempt < 100; ++attempt) {
    Nanoseconds start = getTimestamp();
    least = std::min(least, getTimestamp() - start);
  }
  return least;
}

Stopwatch::Stopwatch(bool ignoresPreemption)
    : ignoresPreemption(ignoresPreemption), clockCost(measureClock()) {}

Stopwatch::Sample Stopwatch::Sample::take() {
  rusage usage{};
  timespec cpu{};
  getrusage(RUSAGE_THREAD, &usage);
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &cpu);
  return {getTimestamp(), cpu.tv_sec * 1000 * kMillisecond + cpu.tv_nsec,
          usage.ru_nvcsw};
}

void Stopwatch::start() {
  startedAt = getTimestamp();
  if (ignoresPreemption && *startedAt - sample.wall >= kLongLap) {
    sample = Sample::take();
    startedAt = getTimestamp();
  }
}

Nanoseconds Stopwatch::stop() {
  if (!startedAt)
    return 0;
  Nanoseconds lap = getTimestamp() - *startedAt - clockCost;
  startedAt.reset();
  if (ignoresPreemption && lap >= kLongLap) {
    Sample before = std::exchange(sample, Sample::take());
    if (sample.numBlocks == before.numBlocks)
      lap = std::min(lap, sample.cpu - before.cpu);
  }
  return std::max<Nanoseconds>(lap, 0);
}
