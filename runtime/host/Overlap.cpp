//===- Overlap.cpp - Whether strided views share memory -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Two views share a byte if some offset in the first is `distance` more than
// some offset in the second. Each dimension is a term of that equation, and a
// search tries the multiples of the largest stride that the rest can make up.
//
//===----------------------------------------------------------------------===//

#include "tpal/abi.h"

#include <algorithm>
#include <array>
#include <cstdarg>
#include <cstdlib>
#include <numeric>

namespace {
/// Adds any multiple of `stride` from 0 to `steps`.
struct Term {
  int64_t stride, steps;
};

class Sums {
public:
  /// Takes a view's sizes and strides, and counts its offsets with `sign`.
  void read(std::va_list &dimensions, uint32_t rank, int sign);
  /// Whether the terms may add up to zero. In doubt, they may.
  bool mayBeZero(int64_t start);
  /// Whether two choices may give the same sum. In doubt, they may.
  bool mayRepeat();

private:
  void sort();
  bool mayReach(size_t count, int64_t target);

  /// Two views of the greatest rank, and the bytes of their elements.
  std::array<Term, 2 * (size_t{TPAL_MAX_RANK} + 1)> terms;
  size_t numTerms = 0;
  int64_t least = 0;
  bool isEmpty = false;
  /// Blocks and interleaved parts of one array take a few steps for each
  /// dimension. The general problem is NP-hard.
  int stepsLeft = 1000;
};
} // namespace

void Sums::read(std::va_list &dimensions, uint32_t rank, int sign) {
  for (; rank > 0; --rank) {
    int64_t steps = va_arg(dimensions, int64_t) - 1;
    int64_t stride = va_arg(dimensions, int64_t) * sign;
    isEmpty |= steps < 0;
    least += std::min<int64_t>(stride * steps, 0);
    if (steps > 0)
      terms[numTerms++] = {std::abs(stride), steps};
  }
}

void Sums::sort() {
  std::sort(terms.begin(), terms.begin() + numTerms,
            [](Term lhs, Term rhs) { return lhs.stride < rhs.stride; });
}

/// Whether the first `count` terms may add up to `target`.
bool Sums::mayReach(size_t count, int64_t target) {
  int64_t span = 0, divisor = 0;
  for (size_t index = 0; index < count; ++index) {
    span += terms[index].stride * terms[index].steps;
    divisor = std::gcd(divisor, terms[index].stride);
  }
  if (target == 0 || target == span)
    return true;
  if (target < 0 || target > span || target % divisor != 0)
    return false;
  auto [stride, steps] = terms[count - 1];
  int64_t rest = span - stride * steps;
  for (int64_t taken = std::min(steps, target / stride);
       taken >= 0 && target - taken * stride <= rest; --taken)
    if (--stepsLeft < 0 || mayReach(count - 1, target - taken * stride))
      return true;
  return false;
}

bool Sums::mayBeZero(int64_t start) {
  if (isEmpty)
    return false;
  sort();
  // Terms of one stride are one longer term.
  size_t count = 0;
  for (size_t index = 0; index < numTerms; ++index) {
    if (count > 0 && terms[count - 1].stride == terms[index].stride)
      terms[count - 1].steps += terms[index].steps;
    else
      terms[count++] = terms[index];
  }
  return mayReach(count, -(start + least));
}

bool Sums::mayRepeat() {
  sort();
  int64_t span = 0;
  for (size_t index = 0; index < numTerms && !isEmpty; ++index) {
    if (terms[index].stride <= span)
      return true;
    span += terms[index].stride * terms[index].steps;
  }
  return false;
}

bool tpal_views_overlap(int64_t distance, uint32_t firstRank,
                        uint32_t secondRank, ...) {
  Sums sums;
  std::va_list dimensions;
  va_start(dimensions, secondRank);
  sums.read(dimensions, firstRank, -1);
  sums.read(dimensions, secondRank, 1);
  va_end(dimensions);
  return sums.mayBeZero(distance);
}

bool tpal_view_overlaps_itself(uint32_t rank, ...) {
  Sums sums;
  std::va_list dimensions;
  va_start(dimensions, rank);
  sums.read(dimensions, rank, 1);
  va_end(dimensions);
  return sums.mayRepeat();
}
