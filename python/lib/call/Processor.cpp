//===- Processor.cpp - Which code this processor runs ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Processor.h"

#if defined(__x86_64__)
#include <cpuid.h>

std::vector<uint64_t> mlir::tpal::python::describeProcessor() {
  constexpr unsigned kLeaves[][2] = {{0, 0},          {1, 0},         {7, 0},
                                     {7, 1},          {0xd, 1},       {0x14, 0},
                                     {0x19, 0},       {0x1e, 1},      {0x24, 0},
                                     {0x80000001, 0}, {0x80000008, 0}};
  std::vector<uint64_t> words;
  for (auto [leaf, subleaf] : kLeaves) {
    unsigned a = 0, b = 0, c = 0, d = 0;
    __get_cpuid_count(leaf, subleaf, &a, &b, &c, &d);
    // Leaf 1 also says which core this is.
    words.insert(words.end(), {a, leaf == 1 ? 0 : b, c, d});
    if (leaf != 1 || !(c & bit_OSXSAVE))
      continue;
    // The registers that the operating system saves.
    asm("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
    words.push_back(a);
  }
  return words;
}
#else
#include <sys/auxv.h>

std::vector<uint64_t> mlir::tpal::python::describeProcessor() {
  return {getauxval(AT_HWCAP), getauxval(AT_HWCAP2)};
}
#endif
