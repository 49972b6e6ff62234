//===- main.cpp - Calling a kernel from C++ -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include <tpal/tpal.h>

#include <cstdint>
#include <iostream>
#include <vector>

namespace {
/// What MLIR's C interface takes for a `memref<?xi64>`.
struct MemRef {
  explicit MemRef(std::vector<int64_t> &elements)
      : allocated(elements.data()), aligned(elements.data()),
        size(elements.size()) {}

  int64_t *allocated, *aligned;
  int64_t offset = 0, size, stride = 1;
};
} // namespace

extern "C" int64_t histogram(MemRef *samples,
                             MemRef *bins) asm("_mlir_ciface_histogram");

int main() {
  std::vector<int64_t> samples(10'000'000), bins(1000);
  for (size_t i = 0; i < samples.size(); ++i)
    samples[i] = i % bins.size();
  MemRef samplesRef(samples), binsRef(bins);

  // Kernels need no set-up. This only makes sure that there is a second worker.
  if (tpal_get_num_workers() < 2)
    tpal_set_num_workers(2);
  int64_t total = histogram(&samplesRef, &binsRef);
  uint64_t promotions = tpal_get_counter("promotions");
  std::cout << "total " << total << ", " << bins.back() << " in the last bin, "
            << promotions << " promotions\n";
  if (tpal_take_error() || promotions == 0)
    return 1;

  // A failed assertion, on whichever worker, ends the call and leaves an error.
  samples.back() = -1;
  histogram(&samplesRef, &binsRef);
  const char *error = tpal_take_error();
  if (!error)
    return 1;
  std::cout << "caught " << error << '\n';
}
