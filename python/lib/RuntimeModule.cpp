//===- RuntimeModule.cpp - The module tpal._runtime -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#define TPAL_DEFINE_NUMPY_API

#include "call/Code.h"
#include "call/Dispatcher.h"
#include "call/Entry.h"
#include "call/Interrupt.h"
#include "call/Memory.h"
#include "call/Processor.h"
#include "call/Random.h"
#include "call/Sorting.h"
#include "tpal/tpal.h"

#include <pybind11/stl.h>

using namespace mlir::tpal::python;

static void check(const char *refusal) {
  if (refusal)
    throw py::value_error(refusal);
}

static void bindSettings(py::module_ &module) {
  module.def("get_num_workers", tpal_get_num_workers);
  module.def("set_num_workers",
             [](int count) { check(tpal_set_num_workers(count)); });
  module.def("get_heartbeat", tpal_get_heartbeat);
  module.def("set_heartbeat", [](const std::string &source) {
    check(tpal_set_heartbeat(source.c_str()));
  });
  module.def("get_period_us", tpal_get_period_us);
  module.def("set_period_us",
             [](double period) { check(tpal_set_period_us(period)); });
  module.def("get_counters", [] {
    py::dict counters;
    for (int index = 0; const char *name = tpal_get_counter_name(index);
         ++index)
      counters[name] = tpal_get_counter(name);
    return counters;
  });
  module.def("reset_counters", tpal_reset_counters);
}

/// Returns null for an object that is still being made.
static void bindSimulator(py::module_ &module) {
  module.def("begin_simulation", [](uint32_t cores, const std::string &costs,
                                    const std::string &trace) {
    void *library = Runtime::getSimulator().library;
    tpal_simulation simulation{cores, costs.c_str(), trace.c_str()};
    check(TPAL_FIND(library, tpal_begin_simulation)(&simulation));
    TPAL_FIND(library, tpal_set_period_us)(tpal_get_period_us());
    TPAL_FIND(library, tpal_set_heartbeat)(tpal_get_heartbeat());
    isSimulating = true;
  });
  module.def("end_simulation", [] {
    void *library = Runtime::getSimulator().library;
    isSimulating = false;
    TPAL_FIND(library, tpal_end_simulation)();
    auto *describe = TPAL_FIND(library, tpal_describe_simulation);
    return std::pair(py::bytes(describe(/*as_json=*/false)),
                     py::bytes(describe(/*as_json=*/true)));
  });
}

static Dispatcher *getDispatcher(PyObject *self) {
  return py::detail::is_holder_constructed(self)
             ? py::handle(self).cast<Dispatcher *>()
             : nullptr;
}

static void makeCollectable(PyHeapTypeObject *heapType) {
  PyTypeObject &type = heapType->ht_type;
  type.tp_flags |= Py_TPFLAGS_HAVE_GC;
  type.tp_traverse = [](PyObject *self, visitproc visit, void *arg) {
    Py_VISIT(Py_TYPE(self));
    Dispatcher *dispatcher = getDispatcher(self);
    return dispatcher ? dispatcher->traverse(visit, arg) : 0;
  };
  type.tp_clear = [](PyObject *self) {
    if (Dispatcher *dispatcher = getDispatcher(self))
      dispatcher->clear();
    return 0;
  };
}

static void bindCalls(py::module_ &module) {
  module.attr("Callable") = createCallableType();
  module.def("describe_processor", describeProcessor);
  module.def("find_random_function", findRandomFunction);
  module.def("find_sort", findSort);
  py::class_<Code>(module, "Code")
      .def(py::init<const Code::Image &, const Code::Addresses &,
                    const std::vector<std::string> &, bool, bool>());
  py::class_<Target> target(module, "Target");
  py::class_<Entry, Target>(module, "Entry")
      .def(py::init<py::object, py::handle, py::handle, py::object, bool>())
      .def_readwrite("leaves_results", &Entry::leavesResults)
      .def("call", [](Entry &entry, const py::tuple &arguments,
                      Leftovers *leftovers) {
        if (py::object result =
                entry.call(PySequence_Fast_ITEMS(arguments.ptr()),
                           arguments.size(), leftovers))
          return result;
        throw std::runtime_error("an argument changed while it was checked");
      });
  py::class_<Dispatcher, Target>(module, "Dispatcher",
                                 py::custom_type_setup(makeCollectable))
      .def(py::init<py::object>())
      .def("add", &Dispatcher::add)
      .def("find", &Dispatcher::find);
}

PYBIND11_MODULE(_runtime, module) {
  module.doc() = "The TPAL runtime, without the compiler.";
  if (PyArray_ImportNumPyAPI() != 0)
    throw py::error_already_set();
  InterruptScope::initialize();
  bindSettings(module);
  bindSimulator(module);
  bindMemory(module);
  bindCalls(module);
}
