//===- NumPy.h - NumPy's C interface ----------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_PYTHON_CALL_NUMPY_H
#define TPAL_PYTHON_CALL_NUMPY_H

#include <pybind11/pybind11.h>

#define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
#define NPY_TARGET_VERSION NPY_2_0_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL tpalNumPyAPI
// One file holds the table of NumPy's functions.
#ifndef TPAL_DEFINE_NUMPY_API
#define NO_IMPORT_ARRAY
#endif
#include <numpy/arrayobject.h>

namespace mlir::tpal::python {

namespace py = pybind11;

inline PyArrayObject *asArray(PyObject *object) {
  return reinterpret_cast<PyArrayObject *>(object);
}

/// Takes a new reference from Python's C interface, where null is an error.
inline py::object own(PyObject *object) {
  if (!object)
    throw py::error_already_set();
  return py::reinterpret_steal<py::object>(object);
}

} // namespace mlir::tpal::python

#endif // TPAL_PYTHON_CALL_NUMPY_H
