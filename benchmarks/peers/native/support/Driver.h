//===- Driver.h - Talks to the harness --------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The protocol, inputs and checksums are those of programs/driver.mlir.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_BENCHMARKS_PEERS_DRIVER_H
#define TPAL_BENCHMARKS_PEERS_DRIVER_H

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

/// How a loop is shared out: OpenMP's schedules and oneTBB's partitioners.
enum class Schedule { Default, Static, Dynamic, Guided, Simple, Affinity };

/// A request such as "=dynamic 64 8" sets this for the runs that follow.
struct Tuning {
  Schedule schedule = Schedule::Default;
  /// OpenMP's chunk or oneTBB's grain, in iterations. 0 leaves it to them.
  int64_t chunk = 0;
  /// Where a kernel stops forking: as a rule, the levels that fork.
  int64_t cutoff = INT64_MAX;
  /// The request "?" prints this, so that the search knows what chunks to try.
  int64_t longestLoop = 0;

  bool hasCutoff() const { return cutoff != INT64_MAX; }
  void noteLoop(int64_t length) { longestLoop = std::max(longestLoop, length); }
};
inline constinit Tuning tuning;

/// Returns the position of `name`, or ends the program.
int findName(std::string_view name, std::initializer_list<const char *> names);
/// OMP_NUM_THREADS, for the libraries that have no variable of their own.
int countWorkers(int otherwise);
/// Reads a number and the one separator after it.
int64_t readSize();
/// Waits until a run is asked for; false at the end of input.
bool awaitRun();
/// Returns nanoseconds. It is compiled apart from the kernel, so that clang can
/// neither fold the calls nor move them out of the timed span.
int64_t timeCalls(const std::function<void()> &kernel, int64_t repeats);
void report(int64_t nanoseconds, uint64_t checksum);

/// With `--print-input`, a program that races PBBS only prints its input.
bool isInputWanted(int argc, char **argv);
/// These print PBBS's formats, and return the exit status.
int printIntegers(std::span<const int32_t> numbers);
int printPoints(std::span<const double> coordinates);

/// Returns zeroed memory, aligned to a cache line, that is never freed.
void *allocateBytes(size_t size);

template <typename T>
std::span<T> allocate(size_t count) {
  return {static_cast<T *>(allocateBytes(count * sizeof(T))), count};
}

/// Sets each `vector[i]` to `element(i)`.
template <typename T>
std::span<T> generate(std::span<T> vector, auto element) {
  for (int64_t i = 0; i < std::ssize(vector); ++i)
    vector[i] = element(i);
  return vector;
}

/// A pseudo-random number below `bound` that depends only on `key`.
inline int64_t randomBelow(uint64_t key, uint64_t bound) {
  uint64_t multiplier = 0x1E3779B97F4A7C15, spread = key * multiplier;
  return ((spread ^ spread >> 32) * multiplier >> 32) * bound >> 32;
}

inline std::span<int32_t> randomIntegers(int64_t n, int64_t bound) {
  return generate(allocate<int32_t>(n),
                  [=](int64_t i) { return randomBelow(i, bound); });
}

/// 1, 2, ..., 8, 1, 2, ...
inline double tooth(uint64_t i) { return 1 + i % 8; }
inline auto sawtooth(int64_t n) { return generate(allocate<double>(n), tooth); }

/// Of `element(0)` to `element(n - 1)`, which must be whole numbers.
uint64_t checksum(int64_t n, auto element) {
  uint64_t sum = 0;
  for (int64_t i = 0; i < n; ++i)
    sum += (2 * i + 1) * static_cast<uint64_t>(int64_t(element(i)));
  return sum;
}

template <typename T>
uint64_t checksum(std::span<T> vector) {
  return checksum(vector.size(), [=](int64_t i) { return vector[i]; });
}

#endif // TPAL_BENCHMARKS_PEERS_DRIVER_H
