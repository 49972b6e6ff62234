//===- outputs.c - The memory and the work of shared outputs --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Host.h"
#include "Memory.h"

#include <stdatomic.h>

typedef struct {
  int64_t *allocated, *aligned;
  int64_t offset, size, stride;
} List;

// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier)
typedef void Kernel(List *out, int64_t count, int64_t bad);
Kernel _mlir_ciface_histogram, _mlir_ciface_scan, _mlir_ciface_filter;
// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier)

static Kernel *const kernels[] = {_mlir_ciface_histogram, _mlir_ciface_scan,
                                  _mlir_ciface_filter, NULL};

enum { Count = 600, Large = 1 << 20, None = -1 };
static int64_t data[Large];
static atomic_long additions;

int64_t add(int64_t a, int64_t b) {
  ++additions;
  return a + b;
}

static void run(Kernel *kernel, int64_t size, int64_t bad) {
  List out = {data, data, 0, size, 1};
  memset(data, 0, Count * sizeof(*data));
  kernel(&out, Count, bad);
  const char *error = tpal_take_error();
  if (bad != None)
    EXPECT(error && strstr(error, "told to"));
  else if (kernel == _mlir_ciface_histogram)
    EXPECT(!error && data[0] == Count + 1 && data[Count - 1] == 1);
  else
    EXPECT(!error && data[Count - 1] == Count - 1);
}

/// The workers' spare tasks take less than this, and a leak in each round more.
enum { Rounds = 100, Slack = Rounds * 256 };

static void leavesNothing(void) {
  for (Kernel *const *kernel = kernels; *kernel; ++kernel) {
    long before = 0;
    for (int round = -Rounds; round < Rounds; ++round) {
      before = round == 0 ? measureHeap() : before;
      int64_t size = round % 2 ? Count : Large;
      run(*kernel, size, None);
      run(*kernel, size, (round + Rounds) * 37L % Count);
    }
    EXPECT(measureHeap() - before < Slack);
  }
  EXPECT(tpal_get_counter("promotions") > 0);
}

static void boundsWork(void) {
  run(_mlir_ciface_histogram, Large, None);
  EXPECT(atomic_exchange(&additions, 0) <= 4L * Count);
  run(_mlir_ciface_scan, Count, None);
  EXPECT(additions <= 3L * Count);
  EXPECT(tpal_get_counter("promotions") > 0);
}

int main(int argc, char **argv) {
  static const struct Case cases[] = {
      {"leaves-nothing", leavesNothing}, {"bounds-work", boundsWork}, {0}};
  return runCase(argv, cases);
}
