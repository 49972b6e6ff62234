//===- Sorting.cpp - NumPy's sorts, for kernels ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Sorting.h"

#include "NumPy.h"

#include <array>
#include <cstring>
#include <memory>

using namespace mlir::tpal::python;

/// For each dtype that has been asked for, an array, which NumPy's functions
/// take for their element type.
static std::array<PyArrayObject *, NPY_HALF + 1> samples;

static bool sortElements(PyArrayObject *sample, char *first, int64_t size,
                         int64_t stride, bool isStable) {
  PyArray_SortFunc *sort =
      PyDataType_GetArrFuncs(PyArray_DESCR(sample))
          ->sort[isStable ? NPY_STABLESORT : NPY_QUICKSORT];
  if (stride == 1)
    return sort(first, size, sample) == 0;
  int64_t bytes = PyArray_ITEMSIZE(sample);
  std::unique_ptr<char[]> dense(new (std::nothrow) char[size * bytes]);
  if (!dense)
    return false;
  for (int64_t index = 0; index < size; ++index)
    std::memcpy(&dense[index * bytes], first + index * stride * bytes, bytes);
  bool succeeded = sort(dense.get(), size, sample) == 0;
  for (int64_t index = 0; index < size; ++index)
    std::memcpy(first + index * stride * bytes, &dense[index * bytes], bytes);
  return succeeded;
}

template <size_t Type>
static int64_t sortMemRef(void *, char *aligned, int64_t offset, int64_t size,
                          int64_t stride, int64_t isStable) {
  char *first = aligned + offset * PyArray_ITEMSIZE(samples[Type]);
  return size < 2 || sortElements(samples[Type], first, size, stride, isStable);
}

template <size_t... Types>
static uintptr_t getSort(size_t type, std::index_sequence<Types...>) {
  return std::array{reinterpret_cast<uintptr_t>(sortMemRef<Types>)...}[type];
}

uintptr_t mlir::tpal::python::findSort(const std::string &dtype) {
  py::object sample = py::module_::import("numpy").attr("empty")(0, dtype);
  size_t type = PyArray_TYPE(asArray(sample.ptr()));
  if (!samples.at(type))
    samples[type] = asArray(sample.release().ptr());
  return getSort(type, std::make_index_sequence<samples.size()>());
}
