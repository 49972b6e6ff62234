//===- Driver.cpp - Talks to the harness ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Driver.h"

#include <chrono>
#include <cinttypes>
#include <cstdio>
#include <cstring>
#include <utility>

int findName(std::string_view name, std::initializer_list<const char *> names) {
  const auto *found = std::ranges::find(names, name);
  if (found != names.end())
    return found - names.begin();
  fprintf(stderr, "error: '%.*s' is none of:", int(name.size()), name.data());
  for (const char *each : names)
    fprintf(stderr, " %s", each);
  fputc('\n', stderr);
  exit(2);
}

int countWorkers(int otherwise) {
  const char *text = getenv("OMP_NUM_THREADS");
  long workers = text ? strtol(text, nullptr, 10) : 0;
  return workers > 0 ? workers : otherwise;
}

int64_t readSize() {
  int64_t size = 0;
  for (int c = getchar(); '0' <= c && c <= '9'; c = getchar())
    size = 10 * size + (c - '0');
  return size;
}

static Tuning readTuning() {
  char name[16];
  int schedule = findName(
      scanf("%15s ", name) == 1 ? name : "",
      {"default", "static", "dynamic", "guided", "simple", "affinity"});
  return {Schedule(schedule), readSize(), readSize()};
}

bool awaitRun() {
  static bool isAnnounced = false;
  if (!std::exchange(isAnnounced, true)) {
    puts("ready");
    fflush(stdout);
  }
  for (int request = getchar(); request != EOF; request = getchar()) {
    if (request == '\n')
      fflush(stdout);
    else if (request == '=')
      tuning = readTuning();
    else if (request == '?')
      printf("%" PRId64 "\n", tuning.longestLoop);
    else
      return true;
  }
  return false;
}

int64_t timeCalls(const std::function<void()> &kernel, int64_t repeats) {
  using namespace std::chrono;
  auto start = steady_clock::now();
  for (int64_t repeat = 0; repeat < repeats; ++repeat)
    kernel();
  return nanoseconds(steady_clock::now() - start).count();
}

void report(int64_t nanoseconds, uint64_t checksum) {
  printf("%" PRId64 " %" PRIu64 "\n", nanoseconds, checksum);
}

bool isInputWanted(int argc, char **argv) {
  return argc == 2 && argv[1] == std::string_view("--print-input");
}

int printIntegers(std::span<const int32_t> numbers) {
  puts("sequenceInt");
  for (int32_t number : numbers)
    printf("%" PRId32 "\n", number);
  return fflush(stdout) != 0;
}

int printPoints(std::span<const double> coordinates) {
  puts("pbbs_sequencePoint2d");
  for (size_t i = 0; i < coordinates.size(); i += 2)
    printf("%.17g %.17g\n", coordinates[i], coordinates[i + 1]);
  return fflush(stdout) != 0;
}

void *allocateBytes(size_t size) {
  return memset(operator new(size, std::align_val_t(64)), 0, size);
}
