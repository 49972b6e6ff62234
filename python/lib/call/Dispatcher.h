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
  explicit Dispatcher(py::object function) : function(std::move(function)) {}

  /// Lets `entry` serve the calls for which the steps of `trace` find the same.
  void add(py::handle trace, py::handle entry, py::handle token);

  /// Returns the token and the entry's arguments, for all that fits a call
  /// whose parameters have these `values`.
  py::list find(const py::tuple &values);

  py::object tryCall(PyObject *const *arguments, size_t numPositional,
                     PyObject *keywords) override;

  /// For the garbage collector: the function's globals hold us.
  int traverse(visitproc visit, void *arg) const;
  void clear();

private:
  struct Specialization;

  /// Has the fields below describe the function's present code.
  void readParameters();
  bool bind(PyObject *const *arguments, size_t numPositional,
            PyObject *keywords, PyObject **values, py::object &rest) const;
  /// Calls `use` with each specialisation that fits, and with its arguments,
  /// until that returns something.
  template <typename Use>
  py::object match(PyObject *const *roots, Use use);

  py::object function, code;
  /// The positional parameters, then the keyword-only ones.
  std::vector<py::object> names;
  size_t maxPositional = 0;
  size_t numPositionalOnly = 0;
  bool takesRest = false;
  size_t numAdded = 0;
  /// Shared with the calls that are running, which may outlast a replacement.
  std::vector<std::shared_ptr<Specialization>> specializations;
};

} // namespace mlir::tpal::python

#endif // TPAL_PYTHON_CALL_DISPATCHER_H
