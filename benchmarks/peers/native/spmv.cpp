//===- spmv.cpp - Sparse matrix times vector ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "support/Peer.h"

struct Operands {
  int64_t *rowStarts;
  int32_t *columns;
  double *values, *x;

  /// The sum of the products of these entries, which are all in one row.
  double dot(Range entries) const {
    double sum = 0;
    for (int64_t k = entries.begin; k < entries.end; ++k)
      sum += values[k] * x[columns[k]];
    return sum;
  }
};

/// The cutoff is the most entries of a row that one task takes.
[[gnu::noinline]] static double splitDot(const Operands &in, Range entries) {
  if (entries.size() <= tuning.cutoff)
    return in.dot(entries);
  auto [lower, upper] = Tasks().invoke(
      [&](Tasks) { return splitDot(in, {entries.begin, entries.middle()}); },
      [&](Tasks) { return splitDot(in, {entries.middle(), entries.end}); });
  return lower + upper;
}

static void multiply(Operands in, double *__restrict y, int64_t rows) {
  // Without a cutoff, short rows do not pay for the test of their length.
  if (isSerial<> || !tuning.hasCutoff())
    return forEach(0, rows, [=](int64_t row) {
      y[row] = in.dot({in.rowStarts[row], in.rowStarts[row + 1]});
    });
  forEach(0, rows, [=, &shared = in, longest = tuning.cutoff](int64_t row) {
    Range entries = {in.rowStarts[row], in.rowStarts[row + 1]};
    y[row] =
        entries.size() <= longest ? in.dot(entries) : splitDot(shared, entries);
  });
}

enum Shape { Random, PowerLaw, Arrowhead };

static int64_t rowLength(int shape, uint64_t row, uint64_t n) {
  if (shape == Random)
    return 1 + randomBelow(row, 100);
  if (shape == PowerLaw)
    return 1 + n / (row * 2654435761 % n + 3);
  return row == 0 ? n : 2;
}

static Operands buildOperands(int shape, int64_t n) {
  int64_t *starts = allocate<int64_t>(n + 1).data();
  for (int64_t row = 0; row < n; ++row)
    starts[row + 1] = starts[row] + rowLength(shape, row, n);
  Operands in = {starts, allocate<int32_t>(starts[n]).data(),
                 allocate<double>(starts[n]).data(), sawtooth(n).data()};
  for (int64_t row = 0; row < n; ++row) {
    for (int64_t k = 0; starts[row] + k < starts[row + 1]; ++k) {
      int64_t column = shape != Arrowhead ? randomBelow(row * n + k, n)
                       : row == 0         ? k
                                          : k * row;
      in.columns[starts[row] + k] = column;
      in.values[starts[row] + k] = tooth(row + column);
    }
  }
  return in;
}

int main(int argc, char **argv) {
  int shape =
      findName(argc == 2 ? argv[1] : "",
               {"matrix_random", "matrix_power_law", "matrix_arrowhead"});
  int64_t n = readSize();
  Operands in = buildOperands(shape, n);
  auto y = allocate<double>(n);
  serve([&] { std::ranges::fill(y, -1); }, [&] { multiply(in, y.data(), n); },
        [&] { return checksum(y); });
}
