//===- Filter.cpp - Keep the small numbers, in parallel -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Filter.h"

#if __has_include(<parlay/primitives.h>)
#include <parlay/primitives.h>

int64_t kernel(const int32_t *values, int64_t n, int32_t *kept) {
  return parlay::filter_into_uninitialized(
      parlay::make_slice(values, values + n),
      parlay::make_slice(kept, kept + n),
      [](int32_t value) { return value < Limit; });
}
#endif
