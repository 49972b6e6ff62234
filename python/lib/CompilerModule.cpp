//===- CompilerModule.cpp - The module tpal._compiler ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// MLIR, LLVM and our own libraries are compiled without exceptions, so nothing
// in this module may throw from a callback that one of them has called.
//
//===----------------------------------------------------------------------===//

#include "TPAL/InitAll.h"
#include "compile/Bindings.h"
#include "ir/Bindings.h"

#include <pybind11/pybind11.h>

PYBIND11_MODULE(_compiler, module) {
  module.doc() = "MLIR and the TPAL compiler.";
  mlir::tpal::registerAllPasses();
  mlir::tpal::python::bindCompile(module);
  mlir::tpal::python::ir::bindIR(module);
}
