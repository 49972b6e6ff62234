//===- Runtime.cpp - The runtime, or the simulator ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Runtime.h"

#include "NumPy.h"

using namespace mlir::tpal::python;

std::string mlir::tpal::python::getFileOf(void *function) {
  Dl_info info = {};
  dladdr(function, &info);
  return info.dli_fname;
}

std::string Runtime::getDirectory() {
  std::string runtime = getFileOf(reinterpret_cast<void *>(tpal_take_error));
  return runtime.substr(0, runtime.rfind('/'));
}

const Runtime &Runtime::getReal() {
  static constexpr Runtime kReal{
      tpal_try,        tpal_take_error,    tpal_heap_configure,
      tpal_heap_take,  tpal_heap_free_all, tpal_heap_take_all,
      tpal_stack_room, tpal_fail,          tpal_notify,
      tpal_interrupt};
  return kReal;
}

static Runtime loadSimulator() {
  void *library = dlopen(
      (Runtime::getDirectory() + "/" TPAL_SIMULATOR_LIBRARY).c_str(), RTLD_NOW);
  if (!library) {
    PyErr_Format(PyExc_OSError, "cannot load the simulator: %s", dlerror());
    throw py::error_already_set();
  }
  return {TPAL_FIND(library, tpal_try),
          TPAL_FIND(library, tpal_take_error),
          TPAL_FIND(library, tpal_heap_configure),
          TPAL_FIND(library, tpal_heap_take),
          TPAL_FIND(library, tpal_heap_free_all),
          TPAL_FIND(library, tpal_heap_take_all),
          TPAL_FIND(library, tpal_stack_room),
          TPAL_FIND(library, tpal_fail),
          TPAL_FIND(library, tpal_notify_simulation),
          TPAL_FIND(library, tpal_interrupt),
          library};
}

const Runtime &Runtime::getSimulator() {
  static const Runtime simulator = loadSimulator();
  return simulator;
}
