//===- Entry.h - Calling one compiled function ------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_PYTHON_CALL_ENTRY_H
#define TPAL_PYTHON_CALL_ENTRY_H

#include "Callable.h"
#include "Slot.h"

namespace mlir::tpal::python {

class Code;
class Leftovers;

/// The way into a compiled function, through its trampoline.
class Entry final : public Target {
public:
  /// `signature` is a `tpal._program.Signature` of `code`, `layout` a
  /// `tpal._program.Layout` of its results, and `explain` turns the message of
  /// a failure into a `tpal._program.Explanation`. If `isDisjoint`, the code
  /// assumes that no array that it writes overlaps another.
  Entry(py::object code, py::handle signature, py::handle layout,
        py::object explain, bool isDisjoint);

  py::object tryCall(PyObject *const *arguments, size_t numPositional,
                     PyObject *keywords) override;

  /// Like `tryCall`, but trusts that subclasses of ndarray have been vetted and
  /// that tensors which may be overwritten are copies. If `leftovers` is
  /// given, it gets the buffers that would have been freed.
  py::object call(PyObject *const *arguments, size_t count,
                  Leftovers *leftovers = nullptr);

  bool isDisjoint() const { return disjoint; }

  /// Whether its results are in the heap, so that a call needs `leftovers`.
  bool leavesResults = false;

private:
  /// A constant if it has one; else what `maker` makes of the `items`, or one
  /// of them if it is a choice; else a result.
  struct Layout {
    explicit Layout(py::handle description);

    py::object constant;
    py::object maker;
    std::vector<Layout> items;
    bool isChoice = false;
    size_t numResults = 0;
  };
  class Results;

  bool hasHarmfulOverlap(PyObject *const *arguments) const;
  [[noreturn]] void raise(std::string_view message) const;

  py::object codeOwner;
  const Code &code;
  void (*trampoline)(int64_t *frame);
  std::vector<Slot> parameters;
  std::vector<Slot> results;
  Layout layout;
  py::object explain;
  bool disjoint;
  /// The parameters whose arrays must not overlap.
  std::vector<std::pair<unsigned, unsigned>> conflicts;
  size_t numParameterWords = 0;
  size_t numResultWords = 0;
  size_t numScratchWords = 0;
};

} // namespace mlir::tpal::python

#endif // TPAL_PYTHON_CALL_ENTRY_H
