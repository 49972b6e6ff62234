//===- Driver.c - What every native program shares ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Driver.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

Tuning tuning = {ScheduleDefault, 0, INT64_MAX};
int64_t longestLoop;

static int findName(const char *name, const char *const *names) {
  for (int i = 0; names[i]; ++i)
    if (strcmp(name, names[i]) == 0)
      return i;
  fprintf(stderr, "error: '%s' is none of:", name);
  for (int i = 0; names[i]; ++i)
    fprintf(stderr, " %s", names[i]);
  fputc('\n', stderr);
  exit(2);
}

int chooseVariant(int argc, char **argv, const char *const *names) {
  return findName(argc == 2 ? argv[1] : "", names);
}

int64_t readSize(void) {
  int64_t size = 0;
  for (int c = getchar(); '0' <= c && c <= '9'; c = getchar())
    size = 10 * size + (c - '0');
  return size;
}

static void readTuning(void) {
  static const char *const schedules[] = {
      "default", "static", "dynamic", "guided", "simple", "affinity", NULL};
  char name[16] = "";
  if (scanf("%15s ", name) != 1)
    name[0] = '\0';
  tuning.schedule = findName(name, schedules);
  tuning.chunk = readSize();
  tuning.cutoff = readSize();
  longestLoop = 0;
}

void announceReady(void) {
  puts("ready");
  fflush(stdout);
}

bool awaitRun(void) {
  for (int request = getchar(); request != EOF; request = getchar()) {
    if (request == '\n')
      fflush(stdout);
    else if (request == '=')
      readTuning();
    else if (request == '?')
      printf("%" PRId64 "\n", longestLoop);
    else
      return true;
  }
  return false;
}

int64_t nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000 + now.tv_nsec;
}

void reportRun(int64_t start, int64_t stop, uint64_t checksum) {
  printf("%" PRId64 " %" PRIu64 "\n", stop - start, checksum);
}

void stopAndReport(int64_t start, uint64_t checksum) {
  reportRun(start, nanoseconds(), checksum);
}

void *allocate(size_t count, size_t size) {
  size_t line = 64, bytes = (count * size / line + 1) * line;
  void *memory = aligned_alloc(line, bytes);
  if (!memory) {
    perror("aligned_alloc");
    exit(1);
  }
  return memset(memory, 0, bytes);
}

uint64_t checksumVector(const double *vector, int64_t n) {
  uint64_t sum = 0;
  for (int64_t i = 0; i < n; ++i)
    sum = addToChecksum(sum, i, (int64_t)vector[i]);
  return sum;
}

uint64_t checksumIntegers(const int32_t *vector, int64_t n) {
  uint64_t sum = 0;
  for (int64_t i = 0; i < n; ++i)
    sum = addToChecksum(sum, i, vector[i]);
  return sum;
}

void fillVector(double *vector, int64_t n, double value) {
  for (int64_t i = 0; i < n; ++i)
    vector[i] = value;
}

void fillIntegers(int32_t *vector, int64_t n, int32_t value) {
  for (int64_t i = 0; i < n; ++i)
    vector[i] = value;
}

double *sawtooth(int64_t n) {
  double *vector = allocate(n, sizeof(double));
  for (int64_t i = 0; i < n; ++i)
    vector[i] = tooth(i);
  return vector;
}

int32_t *randomIntegers(int64_t n, int64_t bound) {
  int32_t *vector = allocate(n, sizeof(int32_t));
  for (int64_t i = 0; i < n; ++i)
    vector[i] = randomBelow(i, bound);
  return vector;
}
