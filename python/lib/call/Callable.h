//===- Callable.h - A Python object that is cheap to call -------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// pybind11's dispatch alone would take half of the microsecond that a call may
// cost. So functions and kernels derive from a type of our own, which has the
// vectorcall protocol. Only the common case is handled in C++. Everything else,
// from compiling to explaining a mistake, is the subclass's `_call_slowly`.
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_PYTHON_CALL_CALLABLE_H
#define TPAL_PYTHON_CALL_CALLABLE_H

#include "NumPy.h"

namespace mlir::tpal::python {

/// The fast path of a callable.
class Target {
public:
  virtual ~Target() = default;

  /// Takes arguments as vectorcall does. Returns null, having done nothing, if
  /// they need the slow path.
  virtual py::object tryCall(PyObject *const *arguments, size_t numPositional,
                             PyObject *keywords) = 0;
};

/// While this is set, only calls of metered code are fast. It needs the GIL.
inline bool isSimulating = false;

/// Returns the type `Callable(target, is_metered)`. With None, every call is
/// slow.
py::object createCallableType();

} // namespace mlir::tpal::python

#endif // TPAL_PYTHON_CALL_CALLABLE_H
