//===- Serial.h - Tasks that are plain calls --------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_BENCHMARKS_PEERS_SERIAL_H
#define TPAL_BENCHMARKS_PEERS_SERIAL_H

#include "Driver.h"

#include <array>
#include <type_traits>

/// The `wanted` of a `sum` that leaves nothing out.
inline constexpr auto always = [](int64_t) { return true; };

/// Calls a task's body. One that returns nothing gives 0.
[[gnu::always_inline]] inline auto resultOf(const auto &body,
                                            auto... operands) {
  if constexpr (std::is_void_v<decltype(body(operands...))>) {
    [[clang::always_inline]] body(operands...);
    return 0;
  } else {
    [[clang::always_inline]] return body(operands...);
  }
}

struct Serial {
  [[gnu::always_inline]] auto invoke(auto... bodies) {
    return std::array{resultOf(bodies, Serial())...};
  }
  [[gnu::always_inline]] int64_t sum(int64_t n, auto body, auto wanted) {
    int64_t total = 0;
    for (int64_t i = 0; i < n; ++i)
      if (wanted(i))
        total += resultOf(body, Serial(), i);
    return total;
  }
  /// The body is a local copy, so that no store can alias its captures.
  [[gnu::always_inline]] void loop(int64_t begin, int64_t end, auto body) {
    for (int64_t i = begin; i < end; ++i)
      resultOf(body, i);
  }
};

#endif // TPAL_BENCHMARKS_PEERS_SERIAL_H
