//===- Driver.h - What every native program shares --------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The conversation with the harness, the clock and checksums, as in
// ../programs/driver.mlir.
//
// Each program in programs/ follows its namesake in ../programs, and the
// comments on the algorithm are there. Where that shares an output, these cut
// their loops into blocks instead. Name.c is the serial program.
// Its `kernel` is weak, so that clang can neither fold the call nor move it out
// of the timed span, and so that the parallel one in Name.cpp can replace it.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_BENCHMARKS_NATIVE_DRIVER_H
#define TPAL_BENCHMARKS_NATIVE_DRIVER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define EXTERN_C_BEGIN extern "C" {
#define EXTERN_C_END }
#else
#define EXTERN_C_BEGIN
#define EXTERN_C_END
#endif

EXTERN_C_BEGIN

/// How a loop is shared out: OpenMP's schedules and oneTBB's partitioners.
typedef enum {
  ScheduleDefault,
  ScheduleStatic,
  ScheduleDynamic,
  ScheduleGuided,
  ScheduleSimple,
  ScheduleAffinity,
} Schedule;

typedef struct {
  Schedule schedule;
  /// OpenMP's chunk or oneTBB's grain, in iterations. 0 leaves it to them.
  int64_t chunk;
  int64_t cutoff;
} Tuning;

/// What the parallel kernels go by. It starts with every default and no cutoff.
/// A request such as "=dynamic 64 8" changes it for the runs that follow.
extern Tuning tuning;

/// The most iterations of any loop shared out under this tuning. The request
/// "?" prints it, which tells the search what chunks are worth trying.
extern int64_t longestLoop;

static inline void noteLoop(int64_t iterations) {
  if (iterations > longestLoop)
    longestLoop = iterations;
}

/// Reads a number and the one separator after it.
int64_t readSize(void);
void announceReady(void);
/// Waits until a run is asked for; false at the end of input.
bool awaitRun(void);
int64_t nanoseconds(void);
void reportRun(int64_t start, int64_t stop, uint64_t checksum);
/// For a kernel whose result is its checksum.
void stopAndReport(int64_t start, uint64_t checksum);

/// Returns zeroed memory, aligned to a cache line, or ends the program.
void *allocate(size_t count, size_t size);

/// For a program of several MLIR files, whose command line names the second.
/// Returns its position in `names`, which ends with null.
int chooseVariant(int argc, char **argv, const char *const *names);

/// A pseudo-random number below `bound` that depends only on `key`.
static inline int64_t randomBelow(uint64_t key, uint64_t bound) {
  uint64_t multiplier = 0x1E3779B97F4A7C15;
  uint64_t spread = key * multiplier;
  uint64_t mixed = (spread ^ spread >> 32) * multiplier;
  return (mixed >> 32) * bound >> 32;
}

static inline uint64_t addToChecksum(uint64_t sum, uint64_t position,
                                     uint64_t value) {
  return sum + (2 * position + 1) * value;
}

/// The elements must be whole numbers.
uint64_t checksumVector(const double *vector, int64_t n);
uint64_t checksumIntegers(const int32_t *vector, int64_t n);

void fillVector(double *vector, int64_t n, double value);
void fillIntegers(int32_t *vector, int64_t n, int32_t value);

static inline double tooth(uint64_t i) { return (double)(1 + i % 8); }
/// A new vector of pseudo-random numbers below `bound`.
int32_t *randomIntegers(int64_t n, int64_t bound);

/// A new vector 1, 2, ..., 8, 1, 2, ...
double *sawtooth(int64_t n);

EXTERN_C_END

#endif // TPAL_BENCHMARKS_NATIVE_DRIVER_H
