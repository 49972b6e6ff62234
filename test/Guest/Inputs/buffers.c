//===- buffers.c - What a call does with buffers --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Host.h"
#include "Memory.h"

enum { Size = 500, Bytes = Size * sizeof(double) };

typedef struct {
  double *allocated, *aligned;
  int64_t offset, size, stride;
} Vector;

typedef struct {
  int64_t rank;
  Vector *view;
} Unranked;

// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier)
typedef double Doubling(Vector *x, bool succeeds);
Doubling _mlir_ciface_plain, _mlir_ciface_own, _mlir_ciface_carried,
    _mlir_ciface_external, _mlir_ciface_sparse;
void _mlir_ciface_add(Vector *sum, Vector *x, Vector *y);
void _mlir_ciface_addInPlace(Vector *sum, Vector *x, Vector *y);
void _mlir_ciface_unranked(Unranked *result, Vector *x, bool succeeds);
void _mlir_ciface_repeat(Vector *x, int64_t count, void (*measure)(void));
double inLLVM(double number, int64_t size, bool succeeds);

void _mlir_ciface_fresh(Vector *copy, Vector *x) {
  double *data = memcpy(malloc(Bytes), x->aligned, Bytes);
  *copy = (Vector){data, data, 0, Size, 1};
}

void _mlir_ciface_same(Vector *result, Vector *x) { *result = *x; }
void _mlir_ciface_borrow(Vector *x) {}
// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier)

static Vector fill(double *data, double number) {
  for (int i = 0; i < Size; ++i)
    data[i] = number;
  return (Vector){data, data, 0, Size, 1};
}

static double doubleInLLVM(Vector *x, bool succeeds) {
  return inLLVM(x->aligned[0], x->size, succeeds);
}

static void keepsArguments(void) {
  double xs[Size], ys[Size];
  Vector x = fill(xs, 1), y = fill(ys, 2), sum;
  _mlir_ciface_add(&sum, &x, &y);
  EXPECT(sum.aligned[Size - 1] == 3 && ys[0] == 2 && ys[Size - 1] == 2);
  free(sum.allocated);
  _mlir_ciface_addInPlace(&sum, &x, &y);
  EXPECT(sum.aligned == ys && ys[Size - 1] == 3 && xs[0] == 1);
}

static void returnsZeros(void) {
  double xs[Size];
  Vector x = fill(xs, 1), part = x, sum = x;
  part.size = 3;
  _mlir_ciface_add(&sum, &x, &part);
  EXPECT(strstr(
      tpal_take_error(),
      "'linalg.add' cannot take operands of the shapes [500], [3], [3]"));
  EXPECT(!sum.allocated && sum.size == 0);

  Unranked any;
  _mlir_ciface_unranked(&any, &x, true);
  EXPECT(any.rank == 1 && any.view->aligned == xs);
  free(any.view);
  _mlir_ciface_unranked(&any, &x, false);
  EXPECT(strstr(tpal_take_error(), "told to") && !any.view);
}

/// The workers' spare tasks take less than this, and a leak in each round more.
enum { Rounds = 200, Slack = Rounds / 4 * Bytes };

static void leavesNothing(void) {
  Doubling *kernels[] = {_mlir_ciface_plain,
                         _mlir_ciface_own,
                         _mlir_ciface_carried,
                         _mlir_ciface_external,
                         _mlir_ciface_sparse,
                         doubleInLLVM,
                         NULL};
  double xs[Size];
  Vector x = fill(xs, 21);
  for (Doubling **kernel = kernels; *kernel; ++kernel) {
    long before = 0;
    for (int round = -Rounds; round < Rounds; ++round) {
      before = round == 0 ? measureHeap() : before;
      EXPECT((*kernel)(&x, true) == 42 && !tpal_take_error());
      EXPECT((*kernel)(&x, false) == 0 && strstr(tpal_take_error(), "told to"));
    }
    EXPECT(measureHeap() - before < Slack);
  }
  EXPECT(tpal_get_counter("promotions") > 0);
}

static void expectNoPile(void) {
  static long rounds, before;
  if (++rounds == Rounds)
    before = measureHeap();
  EXPECT(rounds < Rounds || measureHeap() - before < Slack);
}

static void freesWithinACall(void) {
  double xs[Size];
  Vector x = fill(xs, 1);
  _mlir_ciface_repeat(&x, 2L * Rounds, expectNoPile);
  EXPECT(!tpal_take_error() && tpal_get_counter("promotions") > 0);
}

int main(int argc, char **argv) {
  static const struct Case cases[] = {{"keeps-arguments", keepsArguments},
                                      {"returns-zeros", returnsZeros},
                                      {"leaves-nothing", leavesNothing},
                                      {"frees-within-a-call", freesWithinACall},
                                      {0}};
  return runCase(argv, cases);
}
