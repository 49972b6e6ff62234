//===- Guard.h - Whether compiled code fits a call --------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_PYTHON_LIB_CALL_GUARD_H
#define TPAL_PYTHON_LIB_CALL_GUARD_H

#include "NumPy.h"

#include <vector>

namespace mlir::tpal::python {

/// Takes the steps of a `tpal._trace.Trace` again, from a call's function and
/// arguments, and tests each object that it meets. It has no reference to an
/// array, or to a function or a tuple that may hold one.
class Guard {
public:
  /// Adds what it points to to `references`, which must outlive it.
  Guard(py::handle trace, py::list &references);

  size_t getNumObjects() const { return steps.size(); }
  /// The objects that the code takes as its arguments.
  const std::vector<size_t> &getLeaves() const { return leaves; }

  /// Fills in `objects`, and returns whether they all pass.
  bool holds(PyObject *const *roots, py::object *objects) const;

private:
  /// The values of `tpal._trace.Access`.
  enum class Access { Root, Held, Item, Key, Global, Cell, Attribute };

  /// What an object is, as far as the choice of code goes.
  struct Kind {
    explicit Kind(PyObject *object);
    bool operator==(const Kind &other) const {
      return identity == other.identity && details == other.details;
    }

    /// The code of a function; the class of anything else.
    PyObject *identity;
    uint64_t details = 0;
  };

  struct Step {
    Access access;
    size_t owner, index;
    PyObject *key;
    Kind kind;
    /// If it is not null, the object must be this one, or an equal one.
    PyObject *expected;
    /// The first step that met the same object.
    size_t first;
    /// Whether the same object always has the same kind.
    bool keepsKind;
  };

  py::object read(const Step &step, PyObject *const *roots,
                  const py::object *objects) const;

  std::vector<Step> steps;
  std::vector<size_t> leaves;
};

} // namespace mlir::tpal::python

#endif // TPAL_PYTHON_LIB_CALL_GUARD_H
