//===- Knapsack.h - The 0/1 knapsack ----------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_BENCHMARKS_NATIVE_PROGRAMS_KNAPSACK_H
#define TPAL_BENCHMARKS_NATIVE_PROGRAMS_KNAPSACK_H

#include "Driver.h"

EXTERN_C_BEGIN

typedef struct {
  int64_t count;
  int64_t *weights, *values;
  int64_t best;
} Knapsack;

static inline bool isPromising(const Knapsack *sack, int64_t item, int64_t room,
                               int64_t value) {
  int64_t deficit = __atomic_load_n(&sack->best, __ATOMIC_RELAXED) - value;
  return room * sack->values[item] >= deficit * sack->weights[item];
}

int64_t kernel(Knapsack *sack, int64_t room);
int64_t serialPack(Knapsack *sack, int64_t item, int64_t room, int64_t value);

EXTERN_C_END

#endif // TPAL_BENCHMARKS_NATIVE_PROGRAMS_KNAPSACK_H
