//===- sorts.cpp - NumPy's sorts and counts, on ParlayLib -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Usage: sorts FUNCTION {integers,floats} FILE
//
//===----------------------------------------------------------------------===//

#include <bit>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <parlay/primitives.h>

template <typename T>
static parlay::sequence<T> readItems(const char *file) {
  size_t bytes = std::filesystem::file_size(file);
  parlay::sequence<T> items(bytes / sizeof(T));
  std::ifstream(file).read(reinterpret_cast<char *>(items.data()), bytes);
  return items;
}

/// Holds the conversation that programs/driver.mlir describes.
static void serve(auto run) {
  std::cout << "ready" << std::endl;
  for (std::string line; std::getline(std::cin, line); std::cout.flush()) {
    for (size_t i = 0; i < line.size(); ++i) {
      auto start = std::chrono::steady_clock::now();
      auto result = run();
      std::chrono::nanoseconds time = std::chrono::steady_clock::now() - start;
      uint64_t checksum = 0;
      for (size_t j = 0; j < result.size(); ++j)
        checksum += (2 * j + 1) * std::bit_cast<uint64_t>(result[j]);
      std::cout << time.count() << ' ' << checksum << '\n';
    }
  }
}

static void serveIntegers(std::string_view function, const char *file) {
  auto keys = readItems<uint64_t>(file);
  if (function == "sort")
    serve([&] { return parlay::integer_sort(keys); });
  if (function == "unique")
    serve([&] { return parlay::unique(parlay::integer_sort(keys)); });
  if (function == "cumsum")
    serve([&] { return parlay::scan_inclusive(keys); });
  // NumPy is not told the number of bins, so neither is this.
  if (function == "bincount")
    serve([&] {
      uint64_t most = parlay::reduce(keys, parlay::maximum<uint64_t>());
      return parlay::histogram_by_index(keys, most + 1);
    });
}

static void serveFloats(std::string_view function, const char *file) {
  auto x = readItems<double>(file);
  if (function == "sort")
    serve([&] { return parlay::sort(x); });
  if (function == "mask")
    serve([&] { return parlay::filter(x, [](double v) { return v > 0; }); });
  if (function == "argsort")
    serve([&] {
      auto pairs = parlay::tabulate(
          x.size(), [&](size_t i) { return std::pair(x[i], i); });
      parlay::sort_inplace(pairs,
                           [](auto &a, auto &b) { return a.first < b.first; });
      return parlay::map(pairs, [](auto &pair) { return pair.second; });
    });
}

int main(int argc, char **argv) {
  if (argc != 4)
    return 2;
  bool hasFloats = std::string_view(argv[2]) == "floats";
  (hasFloats ? serveFloats : serveIntegers)(argv[1], argv[3]);
}
