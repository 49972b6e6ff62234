//===- TreeSum.h - The sum of a tree ----------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_BENCHMARKS_NATIVE_PROGRAMS_TREESUM_H
#define TPAL_BENCHMARKS_NATIVE_PROGRAMS_TREESUM_H

#include "Driver.h"

EXTERN_C_BEGIN

typedef struct {
  int32_t *left, *right;
  int64_t *values;
} Tree;

int64_t kernel(const Tree *tree, int32_t root);
int64_t serialTreeSum(const Tree *tree, int32_t node);

EXTERN_C_END

#endif // TPAL_BENCHMARKS_NATIVE_PROGRAMS_TREESUM_H
