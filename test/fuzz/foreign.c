//===- foreign.c - What random programs call ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

// NOLINTBEGIN(readability-identifier-naming)

uint64_t foreign_mix(uint64_t bits) { return (bits ^ bits >> 31) * 1000003; }

uint64_t foreign_compose(uint64_t zero, uint64_t lhs, uint64_t rhs) {
  uint32_t slope = lhs * rhs;
  uint32_t offset = lhs * (rhs >> 32) + (lhs >> 32);
  return (uint64_t)offset << 32 | slope | zero;
}

uint64_t foreign_apply(uint64_t (*callback)(uint64_t, uint64_t), uint64_t zero,
                       uint64_t bits) {
  return callback(zero, bits) + 1;
}

/// Follows an assertion of the same condition, which must not have returned.
void foreign_require(uint64_t holds) {
  if (!holds)
    abort();
}

/// A bit for each assertion that failed in the oracle's run of a program.
static uint64_t failures;

void oracle_note(uint8_t holds, uint64_t number) {
  if (!(holds & 1))
    failures |= UINT64_C(1) << number;
}

void oracle_report(uint64_t seed, uint64_t result) {
  printf("%" PRIu64 " %" PRIu64 " %" PRIu64 "\n", seed, result, failures);
  failures = 0;
}

// NOLINTEND(readability-identifier-naming)
