//===- Host.h - What the hosts in these tests share ---------------*- C -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_TEST_GUEST_HOST_H
#define TPAL_TEST_GUEST_HOST_H

#include "tpal/tpal.h"

#include <dirent.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

// From kernels.mlir.
uint64_t checksum(int64_t count);
int64_t meet(void);
int64_t sumOver(int64_t count, int64_t (*callback)(int64_t));

#define EXPECT(condition) expect(condition, #condition, __FILE__, __LINE__)

static inline void expect(bool holds, const char *text, const char *file,
                          int line) {
  if (holds)
    return;
  fprintf(stderr, "%s:%d: under %s, expected %s\n", file, line,
          tpal_get_heartbeat(), text);
  _Exit(1);
}

static inline uint64_t computeChecksum(int64_t count) {
  uint32_t factor = 1, offset = 0;
  for (uint32_t i = 0; i < count; ++i) {
    uint32_t product = i * 2654435761U, high = product >> 15;
    factor *= high | 1;
    offset = offset * (high | 1) + (product ^ high);
  }
  return (uint64_t)offset << 32 | factor;
}

/// Checks a short kernel's answer.
static inline void runKernel(void) {
  enum { Count = 20000 };
  EXPECT(checksum(Count) == computeChecksum(Count));
}

/// Checks that beats reach a running loop, and that another thread helps.
static inline void expectParallelism(void) {
  uint64_t before = tpal_get_counter("promotions");
  EXPECT(meet() == 3);
  EXPECT(tpal_get_counter("promotions") > before);
}

static inline int64_t failAtSeven(int64_t iteration) {
  return iteration == 7 ? -1 : 1;
}

/// Checks that a kernel fails, and takes its error.
static inline void runFailingKernel(void) {
  EXPECT(sumOver(10, failAtSeven) == 0);
  const char *error = tpal_take_error();
  EXPECT(error && strstr(error, "a negative value"));
}

/// Makes the two iterations of a `sumOver` wait for each other, so that they
/// are on different threads.
static inline void waitForOtherIteration(void) {
  static atomic_uint arrivals;
  unsigned pairComplete = (arrivals++ | 1) + 1;
  while (arrivals < pairComplete)
    usleep(100);
}

/// Runs both iterations at once. A periodic source splits a loop on entry only
/// if a period has passed.
static inline int64_t sumOverPair(int64_t (*callback)(int64_t)) {
  usleep(1000 + (int)tpal_get_period_us());
  return sumOver(2, callback);
}

static inline int countThreads(void) {
  DIR *tasks = opendir("/proc/self/task");
  // ThreadSanitizer starts one of its own beside the first.
  int count = -__has_feature(thread_sanitizer);
  for (struct dirent *task; (task = readdir(tasks));)
    count += task->d_name[0] != '.';
  closedir(tasks);
  return count;
}

/// A thread that has been joined may linger in /proc, so only too few can fail.
static inline bool comesToThreads(int count) {
  while (countThreads() > count)
    usleep(1000);
  return countThreads() == count;
}

struct Case {
  const char *name;
  void (*run)(void);
};

/// Runs the case that the command line names.
static inline int runCase(char **arguments, const struct Case *cases) {
  for (; cases->name; ++cases)
    if (strcmp(arguments[1], cases->name) == 0) {
      cases->run();
      return 0;
    }
  fprintf(stderr, "there is no case '%s'\n", arguments[1]);
  return 1;
}

#endif // TPAL_TEST_GUEST_HOST_H
