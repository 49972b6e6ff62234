//===- Slot.cpp - One parameter or result ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Slot.h"

#include <pybind11/stl.h>

#include <cstring>

using namespace mlir::tpal::python;

Slot::Slot(py::handle description)
    : isArray(description.attr("is_array").cast<bool>()),
      isTensor(description.attr("is_tensor").cast<bool>()),
      isWritten(description.attr("is_written").cast<bool>()),
      isSignless(description.attr("is_signless").cast<bool>()),
      isBoxed(description.attr("is_boxed").cast<bool>()),
      shape(description.attr("shape").cast<Extents>()),
      strides(description.attr("strides").cast<Extents>()),
      offset(description.attr("offset").cast<int64_t>()) {
  PyArray_Descr *descr = nullptr;
  PyArray_DescrConverter(description.attr("dtype").ptr(), &descr);
  dtype = own(reinterpret_cast<PyObject *>(descr));
  // The floats of ml_dtypes say that they are plain bytes.
  kind = PyTypeNum_ISUSERDEF(descr->type_num) ? 'f' : descr->kind;
  itemSize = PyDataType_ELSIZE(descr);
  needsCOrder = isTensor || !strides;
}

size_t Slot::getNumWords() const {
  if (!isArray)
    return (itemSize + sizeof(int64_t) - 1) / sizeof(int64_t);
  return shape ? 3 + 2 * shape->size() : 2;
}

bool Slot::accepts(PyArray_Descr *other) const {
  if (PyTypeNum_ISUSERDEF(getDescr()->type_num))
    return other->type_num == getDescr()->type_num &&
           PyArray_ISNBO(other->byteorder);
  return other == getDescr() ||
         ((other->kind == kind || (isSignless && other->kind == 'u')) &&
          PyDataType_ELSIZE(other) == itemSize &&
          PyTypeNum_ISNUMBER(other->type_num) &&
          PyArray_ISNBO(other->byteorder));
}

template <typename T>
static bool put(T value, int64_t *words) {
  std::memcpy(words, &value, sizeof(value));
  return true;
}

bool Slot::storeInteger(PyObject *value, int64_t *words) const {
  int overflows = 0;
  int64_t number = PyLong_AsLongLongAndOverflow(value, &overflows);
  if (overflows > 0 && kind == 'u' && itemSize == sizeof(uint64_t)) {
    uint64_t large = PyLong_AsUnsignedLongLong(value);
    bool fits = !PyErr_Occurred();
    PyErr_Clear();
    return fits && put(large, words);
  }
  if (overflows || (kind == 'u' && number < 0))
    return false;
  if (itemSize == sizeof(int64_t))
    return put(number, words);
  int64_t limit = int64_t{1} << (8 * itemSize - (kind == 'i'));
  if (number < -limit || number >= limit)
    return false;
  if (itemSize == sizeof(int32_t))
    return put<int32_t>(number, words);
  return itemSize == sizeof(int16_t) ? put<int16_t>(number, words)
                                     : put<int8_t>(number, words);
}

bool Slot::storeScalar(PyObject *value, int64_t *words) const {
  if (kind == 'f' && itemSize >= 4 && PyFloat_Check(value)) {
    double number = PyFloat_AS_DOUBLE(value);
    return itemSize == 8 ? put(number, words) : put<float>(number, words);
  }
  if ((kind == 'i' || kind == 'u') && PyLong_Check(value))
    return storeInteger(value, words);
  if (kind == 'b' && PyBool_Check(value))
    return put(value == Py_True, words);
  if (kind == 'c' && itemSize == 16 && PyComplex_Check(value))
    return put(PyComplex_AsCComplex(value), words);

  if (!PyArray_IsScalar(value, Generic))
    return false;
  PyArray_Descr *descr = PyArray_DescrFromScalar(value);
  py::object owner = own(reinterpret_cast<PyObject *>(descr));
  if (!accepts(descr))
    return false;
  // For such a type the quicker function would give an address.
  if (PyTypeNum_ISUSERDEF(descr->type_num))
    return PyArray_Pack(descr, words, value) == 0;
  PyArray_ScalarAsCtype(value, words);
  return true;
}

bool Slot::storeArray(PyArrayObject *array, MemRef &memref) const {
  size_t rank = PyArray_NDIM(array);
  if (!accepts(PyArray_DESCR(array)) || (shape && shape->size() != rank) ||
      !PyArray_ISALIGNED(array) ||
      (needsCOrder && !PyArray_IS_C_CONTIGUOUS(array)) ||
      (isWritten && !PyArray_ISWRITEABLE(array)))
    return false;

  memref.allocated = PyArray_DATA(array);
  memref.aligned = PyArray_BYTES(array) - offset * itemSize;
  memref.offset = offset;
  int64_t *sizes = memref.getSizes();
  int64_t denseStride = 1;
  for (size_t axis = rank; axis-- > 0;) {
    int64_t size = sizes[axis] = PyArray_DIM(array, axis);
    if (shape && (*shape)[axis].value_or(size) != size)
      return false;
    std::optional<int64_t> required =
        shape && strides ? (*strides)[axis] : std::nullopt;
    int64_t &stride = sizes[rank + axis] = required.value_or(denseStride);
    denseStride *= size;
    // NumPy leaves a stride that is never used at any value.
    if (needsCOrder || size == 1 || PyArray_SIZE(array) == 0)
      continue;
    int64_t bytes = PyArray_STRIDE(array, axis);
    if (!required)
      stride = bytes / itemSize;
    if (stride * itemSize != bytes)
      return false;
  }
  return true;
}

bool Slot::store(PyObject *value, int64_t *words, int64_t *scratch) const {
  if (!isArray)
    return storeScalar(value, words);
  if (!PyArray_Check(value))
    return false;
  if (!shape) {
    words[0] = PyArray_NDIM(asArray(value));
    words[1] = reinterpret_cast<intptr_t>(scratch);
    words = scratch;
  }
  return storeArray(asArray(value), *reinterpret_cast<MemRef *>(words));
}

py::object Slot::loadScalar(int64_t *words) const {
  if (!isBoxed && itemSize == 8 && kind == 'i')
    return py::int_(*words);
  if (!isBoxed && itemSize == 8 && kind == 'f') {
    double number = 0;
    std::memcpy(&number, words, sizeof(number));
    return py::float_(number);
  }
  if (!isBoxed && kind == 'b')
    return py::bool_(*reinterpret_cast<char *>(words));
  py::object scalar = own(PyArray_Scalar(words, getDescr(), nullptr));
  if (isBoxed)
    return scalar;
  if (kind == 'c')
    return own(PyComplex_FromCComplex(PyComplex_AsCComplex(scalar.ptr())));
  return own(kind == 'f' ? PyNumber_Float(scalar.ptr())
                         : PyNumber_Long(scalar.ptr()));
}

py::object Slot::loadArray(MemRef &memref) const {
  size_t rank = shape ? shape->size() : 0;
  int64_t *sizes = memref.getSizes();
  std::array<npy_intp, NPY_MAXDIMS> bytes;
  for (size_t axis = 0; axis < rank; ++axis)
    bytes[axis] = sizes[rank + axis] * itemSize;
  // For a null pointer NumPy would allocate, and take the flags for an order.
  static std::max_align_t nothing;
  void *data = memref.aligned ? memref.aligned + memref.offset * itemSize
                              : static_cast<void *>(&nothing);
  dtype.inc_ref();
  return own(PyArray_NewFromDescr(&PyArray_Type, getDescr(), rank, sizes,
                                  bytes.data(), data, NPY_ARRAY_WRITEABLE,
                                  nullptr));
}
