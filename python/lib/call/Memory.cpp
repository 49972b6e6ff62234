//===- Memory.cpp - Raw memory, for the containers of a call --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Memory.h"

#include <pybind11/stl.h>

using namespace mlir::tpal::python;

static void *toPointer(uintptr_t address) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return reinterpret_cast<void *>(address);
}

Leftovers::~Leftovers() {
  for (void *buffer : buffers)
    std::free(buffer);
}

void Leftovers::add(void *buffer, void *self) {
  static_cast<Leftovers *>(self)->buffers.insert(buffer);
}

py::object Leftovers::claim(uintptr_t address) {
  if (buffers.erase(toPointer(address)) == 0)
    return py::none();
  return py::capsule(toPointer(address), +[](void *each) { std::free(each); });
}

/// Returns an array at `address`, which keeps `base` alive.
static py::object view(uintptr_t address, py::handle dtype,
                       std::vector<npy_intp> shape, std::vector<npy_intp> bytes,
                       py::handle base) {
  // For a null pointer NumPy would allocate.
  static std::max_align_t nothing;
  py::object array = own(PyArray_NewFromDescr(
      &PyArray_Type, reinterpret_cast<PyArray_Descr *>(dtype.inc_ref().ptr()),
      static_cast<int>(shape.size()), shape.data(), bytes.data(),
      address ? toPointer(address) : &nothing, NPY_ARRAY_WRITEABLE, nullptr));
  if (!base.is_none() &&
      PyArray_SetBaseObject(asArray(array.ptr()), base.inc_ref().ptr()) != 0)
    throw py::error_already_set();
  return array;
}

void mlir::tpal::python::bindMemory(py::module_ &module) {
  py::class_<Leftovers>(module, "Leftovers")
      .def(py::init<>())
      .def("claim", &Leftovers::claim);
  module.def("view", view);
  module.def("get_address", [](py::handle array) {
    return reinterpret_cast<uintptr_t>(PyArray_DATA(asArray(array.ptr())));
  });
  module.def("get_capsule_address", [](const py::capsule &capsule) {
    return reinterpret_cast<uintptr_t>(capsule.get_pointer());
  });
}
