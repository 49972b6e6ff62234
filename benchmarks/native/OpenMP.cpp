//===- OpenMP.cpp - The peer that uses OpenMP tasks -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Parallel.h"

namespace {
struct OpenMP {
  struct Group {
    template <typename Body>
    void run(Body body) {
#pragma omp task firstprivate(body)
      body();
    }

    void wait() {
#pragma omp taskwait
    }
  };

  template <typename Body>
  static void enter(Body body) {
#pragma omp parallel
#pragma omp single
    body();
  }

  template <typename First, typename... Rest>
  static void invoke(First first, Rest... rest) {
    Group group;
    (group.run(rest), ...);
    first();
    group.wait();
  }

  template <typename Body>
  static void forEach(Range range, Body body) {
#pragma omp taskloop
    for (int64_t i = range.begin; i < range.end; ++i)
      body(i);
  }
};
} // namespace

int main(int argc, char **argv) { return Parallel<OpenMP>::main(argc, argv); }
