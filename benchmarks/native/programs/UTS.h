//===- UTS.h - Unbalanced Tree Search ---------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_BENCHMARKS_NATIVE_PROGRAMS_UTS_H
#define TPAL_BENCHMARKS_NATIVE_PROGRAMS_UTS_H

#include "Driver.h"

EXTERN_C_BEGIN

typedef struct {
  uint32_t words[5];
} Digest;

typedef struct {
  int64_t threshold, children;
} Branching;

static inline int64_t countChildren(const Digest *state, Branching branching) {
  int64_t draw = state->words[4] & 0x7FFFFFFF;
  return draw < branching.threshold ? branching.children : 0;
}

void sha1(const Digest *head, bool hasTail, uint32_t tail, Digest *digest);

int64_t kernel(const Digest *root, int64_t children, Branching branching);
int64_t serialCountNodes(const Digest *state, int64_t children,
                         Branching branching);

EXTERN_C_END

#endif // TPAL_BENCHMARKS_NATIVE_PROGRAMS_UTS_H
