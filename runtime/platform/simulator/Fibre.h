//===- Fibre.h - A thread that runs only when switched to -------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_RUNTIME_PLATFORM_SIMULATOR_FIBRE_H
#define TPAL_RUNTIME_PLATFORM_SIMULATOR_FIBRE_H

#include <csetjmp>
#include <cstddef>
#include <vector>

namespace tpal::simulator {

/// It has a stack, and its own copy of this library's thread-local variables.
class Fibre {
public:
  /// Stands for the calling thread as it is.
  Fibre() = default;
  Fibre(const Fibre &) = delete;
  ~Fibre();

  /// Has the first switch to this fibre call `run`, which must not return.
  /// Returns false if there is no memory for the stack.
  bool prepare(size_t stackSize, void (*run)());

  /// Leaves this fibre, which is running, until another switches back.
  void switchTo(Fibre &next);

private:
  [[gnu::noinline]] void launch();

  std::jmp_buf registers;
  std::vector<char> threadLocals;
  void *stack = nullptr;
  size_t size = 0;
  void (*body)() = nullptr;
  bool hasStarted = true;
};

} // namespace tpal::simulator

#endif // TPAL_RUNTIME_PLATFORM_SIMULATOR_FIBRE_H
