//===- Dispatcher.h - Choosing a kernel's specialisation --------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_PYTHON_CALL_DISPATCHER_H
#define TPAL_PYTHON_CALL_DISPATCHER_H

#include "Callable.h"

#include <memory>
#include <vector>

namespace mlir::tpal::python {

/// Remembers which entry served which kinds of arguments. It knows nothing of
/// the front end's types: its keys only have to tell apart at least as much.
class Dispatcher final : public Target {
public:
  /// Takes the parameters of a Python function, and forgets all entries.
  void reset(py::handle function);

  /// Lets `entry` serve calls like the one whose parameters had `values`, while
  /// the `tpal._dependencies.Guard`s hold. It takes `arrays` after their
  /// leaves.
  void add(const py::tuple &values, py::handle entry, const py::list &guards,
           const py::tuple &arrays);

  py::object tryCall(PyObject *const *arguments, size_t numPositional,
                     PyObject *keywords) override;

  /// For the garbage collector: a guard refers to the globals that hold us.
  int traverse(visitproc visit, void *arg) const;
  void clear();

private:
  struct Specialization;

  bool bind(PyObject *const *arguments, size_t numPositional,
            PyObject *keywords, PyObject **values, py::object &rest) const;

  struct Parameter {
    py::object name;
    /// Null if there is no default.
    py::object fallback;
  };
  /// The positional parameters, then the keyword-only ones.
  std::vector<Parameter> parameters;
  size_t maxPositional = 0;
  size_t numPositionalOnly = 0;
  bool takesRest = false;
  /// Shared with the calls that are running, which may outlast a replacement.
  std::vector<std::shared_ptr<Specialization>> specializations;
};

} // namespace mlir::tpal::python

#endif // TPAL_PYTHON_CALL_DISPATCHER_H
