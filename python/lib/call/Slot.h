//===- Slot.h - One parameter or result -------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_PYTHON_CALL_SLOT_H
#define TPAL_PYTHON_CALL_SLOT_H

#include "NumPy.h"

#include <optional>
#include <vector>

namespace mlir::tpal::python {

/// The start of a memref in a frame. Its sizes follow, and then its strides.
struct MemRef {
  int64_t *getSizes() { return reinterpret_cast<int64_t *>(this + 1); }

  void *allocated;
  char *aligned;
  int64_t offset;
};

/// Moves values between Python and the words of a call's frame.
class Slot {
public:
  /// `description` is a `tpal._program.Slot`.
  explicit Slot(py::handle description);

  size_t getNumWords() const;

  /// Returns false unless `value` can be passed as it is. What it takes to pass
  /// an unranked array goes in `scratch`, which must have `kScratchWords`.
  bool store(PyObject *value, int64_t *words, int64_t *scratch) const;
  static constexpr size_t kScratchWords = 3 + 2 * NPY_MAXDIMS;

  py::object loadScalar(int64_t *words) const;

  /// Returns a view of the memref, with no base.
  py::object loadArray(MemRef &memref) const;

  bool isUnranked() const { return isArray && !shape; }

  bool isArray;
  bool isTensor;
  bool isWritten;

private:
  using Extents = std::optional<std::vector<std::optional<int64_t>>>;

  bool accepts(PyArray_Descr *other) const;
  bool storeInteger(PyObject *value, int64_t *words) const;
  bool storeScalar(PyObject *value, int64_t *words) const;
  bool storeArray(PyArrayObject *array, MemRef &memref) const;
  PyArray_Descr *getDescr() const {
    return reinterpret_cast<PyArray_Descr *>(dtype.ptr());
  }

  py::object dtype;
  char kind;
  int64_t itemSize;
  bool isSignless;
  /// Whether a scalar result is NumPy's, not Python's.
  bool isBoxed;
  bool needsCOrder;
  Extents shape;
  Extents strides;
  int64_t offset;
};

} // namespace mlir::tpal::python

#endif // TPAL_PYTHON_CALL_SLOT_H
