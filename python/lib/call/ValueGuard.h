//===- ValueGuard.h - Noticing a changed global -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_PYTHON_CALL_VALUEGUARD_H
#define TPAL_PYTHON_CALL_VALUEGUARD_H

#include "NumPy.h"

namespace mlir::tpal::python {

/// Tests that something which was compiled in still has its value.
class ValueGuard {
public:
  /// `description` is a `tpal._dependencies.Guard`, and must outlive this.
  explicit ValueGuard(py::handle description);
  bool holds() const;

private:
  /// The values of `tpal._dependencies.Place`.
  enum class Place { Item, Cell, Attribute, Code, Defaults };

  Place place;
  PyObject *owner, *name;
  /// Null if the owner must not have the item.
  PyObject *expected;
};

} // namespace mlir::tpal::python

#endif // TPAL_PYTHON_CALL_VALUEGUARD_H
