//===- Callable.cpp - A Python object that is cheap to call ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Callable.h"

#include <structmember.h>

using namespace mlir::tpal::python;

namespace {
struct Callable {
  PyObject base;
  vectorcallfunc vectorcall;
  /// The object that holds `target`.
  PyObject *owner;
  Target *target;
  bool isMetered;
};
} // namespace

static Callable &asCallable(PyObject *self) {
  return *reinterpret_cast<Callable *>(self);
}

static PyObject *call(PyObject *self, PyObject *const *arguments, size_t flags,
                      PyObject *keywords) {
  try {
    if (Target *target = asCallable(self).target;
        target && asCallable(self).isMetered == isSimulating)
      if (py::object result =
              target->tryCall(arguments, PyVectorcall_NARGS(flags), keywords))
        return result.release().ptr();
  } catch (py::error_already_set &error) {
    error.restore();
    return nullptr;
  } catch (const std::bad_alloc &) {
    return PyErr_NoMemory();
  }
  PyObject *method = PyObject_GetAttrString(self, "_call_slowly");
  PyObject *result =
      method ? PyObject_Vectorcall(method, arguments, flags, keywords)
             : nullptr;
  Py_XDECREF(method);
  return result;
}

static PyObject *create(PyTypeObject *type, PyObject *, PyObject *) {
  // Before Python 3.12, a class statement does not inherit the protocol.
  if (type->tp_call == PyVectorcall_Call)
    type->tp_flags |= Py_TPFLAGS_HAVE_VECTORCALL;
  PyObject *self = type->tp_alloc(type, 0);
  if (self)
    asCallable(self).vectorcall = call;
  return self;
}

static int initialize(PyObject *self, PyObject *arguments, PyObject *) {
  PyObject *owner = nullptr;
  int isMetered = 0;
  if (!PyArg_ParseTuple(arguments, "Op", &owner, &isMetered))
    return -1;
  asCallable(self).isMetered = isMetered != 0;
  Callable &callable = asCallable(self);
  if (owner == Py_None)
    return 0;
  if (callable.owner || !py::isinstance<Target>(owner)) {
    PyErr_SetString(PyExc_TypeError, "a callable takes one target, once");
    return -1;
  }
  callable.target = py::handle(owner).cast<Target *>();
  callable.owner = Py_NewRef(owner);
  return 0;
}

static int traverse(PyObject *self, visitproc visit, void *arg) {
  Py_VISIT(Py_TYPE(self));
  Py_VISIT(asCallable(self).owner);
  return 0;
}

static int clear(PyObject *self) {
  asCallable(self).target = nullptr;
  Py_CLEAR(asCallable(self).owner);
  return 0;
}

static void destroy(PyObject *self) {
  PyTypeObject *type = Py_TYPE(self);
  PyObject_GC_UnTrack(self);
  clear(self);
  type->tp_free(self);
  Py_DECREF(type);
}

py::object mlir::tpal::python::createCallableType() {
  static PyMemberDef members[] = {{"__vectorcalloffset__", T_PYSSIZET,
                                   offsetof(Callable, vectorcall), READONLY,
                                   nullptr},
                                  {}};
  static PyType_Slot slots[] = {
      {Py_tp_new, reinterpret_cast<void *>(create)},
      {Py_tp_init, reinterpret_cast<void *>(initialize)},
      {Py_tp_call, reinterpret_cast<void *>(PyVectorcall_Call)},
      {Py_tp_traverse, reinterpret_cast<void *>(traverse)},
      {Py_tp_clear, reinterpret_cast<void *>(clear)},
      {Py_tp_dealloc, reinterpret_cast<void *>(destroy)},
      {Py_tp_members, members},
      {}};
  static PyType_Spec spec = {"tpal._runtime.Callable", sizeof(Callable), 0,
                             Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE |
                                 Py_TPFLAGS_HAVE_GC |
                                 Py_TPFLAGS_HAVE_VECTORCALL,
                             slots};
  return own(PyType_FromSpec(&spec));
}
