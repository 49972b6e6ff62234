//===- GIL.h - Releasing the GIL --------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TPAL_PYTHON_GIL_H
#define TPAL_PYTHON_GIL_H

#include <Python.h>

#include <unistd.h>

namespace mlir::tpal::python {

/// Runs `work`, which must not throw, while other Python threads run.
template <typename Work>
void withoutGIL(Work work) {
  PyThreadState *state = PyEval_SaveThread();
  work();
  try {
    PyEval_RestoreThread(state);
  } catch (...) {
    // The interpreter has exited, and ends this daemon thread by unwinding it.
    // Our callers' destructors need the GIL, so wait for the process to end.
    while (true)
      pause();
  }
}

} // namespace mlir::tpal::python

#endif // TPAL_PYTHON_GIL_H
