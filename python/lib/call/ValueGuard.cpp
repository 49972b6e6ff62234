//===- ValueGuard.cpp - Noticing a changed global -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ValueGuard.h"

#include <cmath>

using namespace mlir::tpal::python;

ValueGuard::ValueGuard(py::handle description) {
  auto parts = description.cast<py::tuple>();
  place = static_cast<Place>(parts[0].cast<int>());
  owner = parts[1].ptr();
  name = parts[2].ptr();
  auto values = parts[3].cast<py::tuple>();
  expected = values.empty() ? nullptr : values[0].ptr();
}

/// A property, such as an array's `size`, may make a new number each time.
static bool isSameNumber(PyObject *lhs, PyObject *rhs) {
  if (Py_TYPE(lhs) != Py_TYPE(rhs))
    return false;
  if (PyFloat_Check(lhs)) {
    double left = PyFloat_AS_DOUBLE(lhs), right = PyFloat_AS_DOUBLE(rhs);
    return left == right && std::signbit(left) == std::signbit(right);
  }
  return PyLong_CheckExact(lhs) && PyObject_RichCompareBool(lhs, rhs, Py_EQ);
}

bool ValueGuard::holds() const {
  switch (place) {
  case Place::Item:
    return PyDict_GetItemWithError(owner, name) == expected;
  case Place::Cell:
    return PyCell_GET(owner) == expected;
  case Place::Code:
    return PyFunction_GET_CODE(owner) == expected;
  case Place::Defaults: {
    PyObject *defaults = PyFunction_GET_DEFAULTS(owner);
    return (defaults ? defaults : Py_None) == expected;
  }
  case Place::Attribute:
    break;
  }
  auto value = py::reinterpret_steal<py::object>(PyObject_GetAttr(owner, name));
  if (value)
    return value.ptr() == expected || isSameNumber(value.ptr(), expected);
  PyErr_Clear();
  return false;
}
