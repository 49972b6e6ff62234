//===- Memory.h - Raw memory, for the containers of a call ------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_PYTHON_LIB_CALL_MEMORY_H
#define TPAL_PYTHON_LIB_CALL_MEMORY_H

#include "NumPy.h"

#include <unordered_set>

namespace mlir::tpal::python {

/// The buffers that a call has left. It frees those that nobody claims.
class Leftovers {
public:
  Leftovers() = default;
  Leftovers(const Leftovers &) = delete;
  ~Leftovers();

  /// For `tpal_heap_take_all`.
  static void add(void *buffer, void *self);

  /// Returns what owns the buffer at `address` from now on, or None.
  py::object claim(uintptr_t address);

private:
  std::unordered_set<void *> buffers;
};

void bindMemory(py::module_ &module);

} // namespace mlir::tpal::python

#endif // TPAL_PYTHON_LIB_CALL_MEMORY_H
