//===- Guard.cpp - Whether compiled code fits a call ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Guard.h"

#include <pybind11/stl.h>

#include <cmath>

using namespace mlir::tpal::python;

Guard::Kind::Kind(PyObject *object)
    : identity(reinterpret_cast<PyObject *>(Py_TYPE(object))) {
  if (PyLong_Check(object)) {
    int overflows = 0;
    PyLong_AsLongLongAndOverflow(object, &overflows);
    details = overflows;
  } else if (PyTuple_Check(object)) {
    details = PyTuple_GET_SIZE(object);
  } else if (PyFunction_Check(object)) {
    identity = PyFunction_GET_CODE(object);
  } else if (PyArray_Check(object)) {
    PyArrayObject *array = asArray(object);
    uint64_t order = PyArray_FLAGS(array) &
                     (NPY_ARRAY_C_CONTIGUOUS | NPY_ARRAY_F_CONTIGUOUS);
    details = uint64_t(PyArray_TYPE(array)) << 32 |
              uint64_t(PyArray_NDIM(array)) << 8 | order;
  }
}

Guard::Guard(py::handle trace, py::list &references)
    : leaves(trace.attr("leaves").cast<std::vector<size_t>>()) {
  for (py::handle test : trace.attr("tests")()) {
    auto [access, owner, key, object, isPinned, first] = test.cast<
        std::tuple<int, size_t, py::object, py::object, bool, size_t>>();
    size_t index = py::isinstance<py::int_>(key) ? key.cast<size_t>() : 0;
    steps.push_back(
        {static_cast<Access>(access), owner, index, key.ptr(),
         Kind(object.ptr()), isPinned ? object.ptr() : nullptr, first,
         !PyFunction_Check(object.ptr()) && !PyArray_Check(object.ptr())});
    references.append(key);
    references.append(py::handle(steps.back().kind.identity));
    if (isPinned)
      references.append(object);
  }
}

/// A property, such as an array's `size`, may make a new object each time.
static bool areEqual(PyObject *lhs, PyObject *rhs) {
  auto isSame = [](double left, double right) {
    return left == right && std::signbit(left) == std::signbit(right);
  };
  if (PyFloat_Check(lhs))
    return isSame(PyFloat_AS_DOUBLE(lhs), PyFloat_AS_DOUBLE(rhs));
  if (PyTuple_Check(lhs)) {
    for (Py_ssize_t index = 0; index < PyTuple_GET_SIZE(lhs); ++index) {
      PyObject *left = PyTuple_GET_ITEM(lhs, index),
               *right = PyTuple_GET_ITEM(rhs, index);
      if (left != right &&
          (Py_TYPE(left) != Py_TYPE(right) ||
           (PyTuple_Check(left) &&
            PyTuple_GET_SIZE(left) != PyTuple_GET_SIZE(right)) ||
           !areEqual(left, right)))
        return false;
    }
    return true;
  }
  if (PyArray_IsScalar(lhs, Number) || PyArray_IsScalar(lhs, Datetime) ||
      PyComplex_CheckExact(lhs))
    return py::repr(lhs).equal(py::repr(rhs));
  return (PyLong_CheckExact(lhs) || PyUnicode_CheckExact(lhs) ||
          PyArray_DescrCheck(lhs)) &&
         PyObject_RichCompareBool(lhs, rhs, Py_EQ) == 1;
}

inline py::object Guard::read(const Step &step, PyObject *const *roots,
                              const py::object *objects) const {
  auto borrow = py::reinterpret_borrow<py::object>;
  if (step.access == Access::Root)
    return borrow(roots[step.index]);
  if (step.access == Access::Held)
    return borrow(step.expected);
  PyObject *owner = objects[step.owner].ptr();
  switch (step.access) {
  case Access::Item:
    return borrow(PyTuple_GET_ITEM(owner, step.index));
  case Access::Key:
    return borrow(PyDict_GetItemWithError(owner, step.key));
  case Access::Cell:
    return borrow(PyCell_GET(
        PyTuple_GET_ITEM(PyFunction_GET_CLOSURE(owner), step.index)));
  case Access::Global:
    if (PyObject *found =
            PyDict_GetItemWithError(PyFunction_GET_GLOBALS(owner), step.key))
      return borrow(found);
    return borrow(PyDict_GetItemWithError(
        reinterpret_cast<PyFunctionObject *>(owner)->func_builtins, step.key));
  default:
    break;
  }
  if (PyModule_CheckExact(owner))
    if (PyObject *found =
            PyDict_GetItemWithError(PyModule_GetDict(owner), step.key))
      return borrow(found);
  PyObject *found = PyObject_GetAttr(owner, step.key);
  if (!found)
    PyErr_Clear();
  return py::reinterpret_steal<py::object>(found);
}

bool Guard::holds(PyObject *const *roots, py::object *objects) const {
  for (size_t number = 0; number < steps.size(); ++number) {
    const Step &step = steps[number];
    PyObject *object = (objects[number] = read(step, roots, objects)).ptr();
    if (!object || object != objects[step.first].ptr())
      return false;
    if (object == step.expected && step.keepsKind)
      continue;
    if (!(Kind(object) == step.kind) ||
        (step.expected && object != step.expected &&
         !areEqual(object, step.expected)))
      return false;
  }
  return true;
}
