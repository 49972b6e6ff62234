//===- Scan.cpp - Running sums, in parallel -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Scan.h"

#if __has_include(<parlay/primitives.h>)
#include <parlay/primitives.h>

// The public functions would allocate the output.
void kernel(const int32_t *values, int64_t n, int32_t *sums) {
  parlay::internal::scan_(parlay::make_slice(values, values + n),
                          parlay::make_slice(sums, sums + n),
                          parlay::plus<int32_t>(),
                          parlay::internal::fl_scan_inclusive);
}
#endif
